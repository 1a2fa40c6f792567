pawl_add_tests(games FOLDERS . LIBRARIES Pawl::games)
target_compile_definitions(test_games PRIVATE ARENA_LEVELS="${PROJECT_SOURCE_DIR}/common/games/arena/levels")
