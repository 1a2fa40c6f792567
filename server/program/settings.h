/* What pawl-server was asked to do. */
#ifndef PAWL_SERVER_SETTINGS_H
#define PAWL_SERVER_SETTINGS_H

#include "common/cli/cli.h"
#include "proto/cli/content_options.h"

#include <pawl/host.h>

typedef struct pawl_server_settings {
    pawl_shared_options shared;
    pawl_match_options match;
    pawl_content_options content;
    pawl_setting_range open_settings[PAWL_MAX_SETTINGS];
    pawl_server_def server;
    pawl_host_def host;
} pawl_server_settings;

/* As pawl_options_parse. */
bool pawl_server_settings_parse(pawl_server_settings *settings, int argc, char *const *argv,
                                int *exit_status);

#endif
