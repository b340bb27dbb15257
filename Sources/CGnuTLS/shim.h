#pragma once

#include <gnutls/abstract.h>
#include <gnutls/crypto.h>
#include <gnutls/gnutls.h>
#include <gnutls/x509.h>

// The value that asks GnuTLS for a P-256 key. Swift does not import a macro that takes arguments.
static inline unsigned stubd_p256_bits(void) { return GNUTLS_CURVE_TO_BITS(GNUTLS_ECC_CURVE_SECP256R1); }

// gnutls_free is a function pointer in a global variable, which Swift cannot call.
static inline void stubd_gnutls_free(void *memory) { gnutls_free(memory); }

static inline unsigned stubd_server_flags(void) { return GNUTLS_SERVER | GNUTLS_NONBLOCK | GNUTLS_NO_SIGNAL; }

// Sets a new session up to agree on HTTP/2. `on_handshake` supplies its certificate. Returns 0 on success.
static inline int stubd_prepare_for_http2(
    gnutls_session_t session, gnutls_certificate_credentials_t credentials, void *on_handshake, int socket) {
    gnutls_datum_t protocol = {(unsigned char *)"h2", 2};
    gnutls_certificate_set_retrieve_function2(credentials, (gnutls_certificate_retrieve_function2 *)on_handshake);
    gnutls_transport_set_int(session, socket);
    return gnutls_set_default_priority(session)
        || gnutls_credentials_set(session, GNUTLS_CRD_CERTIFICATE, credentials)
        || gnutls_alpn_set_protocols(session, &protocol, 1, 0);
}
