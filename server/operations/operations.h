/* The parts through which an operator watches and controls pawl-server. */
#ifndef PAWL_OPERATIONS_OPERATIONS_H
#define PAWL_OPERATIONS_OPERATIONS_H

#include "server/program/parts.h"

extern const pawl_server_part pawl_http_part;  /* --http */
extern const pawl_server_part pawl_admin_part; /* --admin */

#endif
