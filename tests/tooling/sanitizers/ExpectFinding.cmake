# Passes if PROGRAM passes its sound test, and fails with REPORT on the test that has FAULT.
execute_process(COMMAND ${PROGRAM} --filter planted/nothing
  RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "The test without a fault failed:\n${output}")
endif()

execute_process(COMMAND ${PROGRAM} --filter planted/${FAULT}
  RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
if(status EQUAL 0)
  message(FATAL_ERROR
    "A test with a planted ${FAULT} passed. Run ctest with --preset debug.\n${output}")
elseif(NOT output MATCHES "${REPORT}")
  message(FATAL_ERROR "The test failed, but without \"${REPORT}\":\n${output}")
endif()
