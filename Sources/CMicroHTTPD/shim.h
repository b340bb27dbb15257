// Wrappers for libmicrohttpd's variadic functions, which Swift cannot call.
#pragma once

#include <microhttpd.h>
#include <string.h>

// Called with a request's target, before libmicrohttpd parses it.
typedef void *(*stubd_target_callback)(void *context, const char *target, struct MHD_Connection *connection);

// Called when a request has ended, whether or not its response was sent.
typedef void (*stubd_completed_callback)(
    void *context, struct MHD_Connection *connection, void **request_context, enum MHD_RequestTerminationCode reason);

// An unescape callback that leaves the text as it is.
static inline size_t stubd_keep_escapes(void *context, struct MHD_Connection *connection, char *text) {
    return strlen(text);
}

// Starts a daemon that listens on no port. It serves the sockets that MHD_add_connection gives it.
//
// `polling` is one of the MHD_USE_..._INTERNAL_THREAD flags.
// `memory_per_connection` is the size in bytes of each connection's memory pool.
// `on_handshake` supplies the certificate for TLS. If it is NULL, the daemon speaks plain HTTP.
static inline struct MHD_Daemon *stubd_start_daemon(
    void *context, unsigned polling, size_t memory_per_connection, MHD_AccessHandlerCallback on_request,
    stubd_target_callback on_target, stubd_completed_callback on_completed,
    MHD_NotifyConnectionCallback on_connection, void *on_handshake) {
    return MHD_start_daemon(
        polling | (on_handshake ? MHD_USE_TLS : 0) | MHD_ALLOW_SUSPEND_RESUME | MHD_USE_NO_LISTEN_SOCKET,
        0, NULL, NULL, on_request, context,
        MHD_OPTION_URI_LOG_CALLBACK, on_target, context,
        MHD_OPTION_NOTIFY_COMPLETED, on_completed, context,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, context,
        // These two options make libmicrohttpd 1.0 accept a bad escape, a space or a missing Host, as 0.9.75 does.
        MHD_OPTION_UNESCAPE_CALLBACK, stubd_keep_escapes, NULL,
        MHD_OPTION_STRICT_FOR_CLIENT, -1,
        // Version 0.9.75 deadlocks when MHD_add_connection reaches this limit, so the limit must be out of reach.
        MHD_OPTION_CONNECTION_LIMIT, 100000000u,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, memory_per_connection,
        // Darwin's default is 512 KB, and JSON is walked recursively on this thread.
        MHD_OPTION_THREAD_STACK_SIZE, (size_t)(16 << 20),
        // Without TLS, the list of options ends here.
        on_handshake ? MHD_OPTION_HTTPS_CERT_CALLBACK : MHD_OPTION_END, on_handshake,
        MHD_OPTION_END);
}

// Keeps a response of unknown size from being sent in chunks. The connection is then closed after it.
static inline void stubd_forbid_chunks(struct MHD_Response *response) {
    MHD_set_response_options(response, MHD_RF_HTTP_VERSION_1_0_ONLY, MHD_RO_END);
}

// Makes the daemon look at the connection on each turn of its loop, and within a second if nothing else wakes it.
static inline void stubd_revisit_soon(struct MHD_Connection *connection) {
    MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, 1u);
}

// The connection's GnuTLS session, or NULL.
static inline void *stubd_connection_session(struct MHD_Connection *connection) {
    const union MHD_ConnectionInfo *info = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION);
    return info ? info->tls_session : NULL;
}

// The connection's descriptor, or -1.
static inline int stubd_connection_socket(struct MHD_Connection *connection) {
    const union MHD_ConnectionInfo *info = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD);
    return info ? info->connect_fd : -1;
}

// The pointer that `on_connection` stored for this connection, or NULL.
static inline void *stubd_connection_context(struct MHD_Connection *connection) {
    const union MHD_ConnectionInfo *info = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT);
    return info ? info->socket_context : NULL;
}
