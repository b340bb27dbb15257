// Loads libcurl on first use, since linking it would add about 10 ms to every start.
//
// Its ABI has not changed since 2006 (https://curl.se/libcurl/abi.html). So the few constants that stubd needs are
// copied here from curl/curl.h, and building needs none of libcurl's headers.
#pragma once

#include <dlfcn.h>
#include <stddef.h>

// Takes a piece of the response's body, or one header line.
typedef size_t (*stubd_curl_callback)(char *bytes, size_t size, size_t count, void *context);

// libcurl's CURLMsg, which says that a transfer has ended.
typedef struct {
    int kind;
    void *handle;
    union {
        void *unused;
        int code;
    } result;
} stubd_curl_message;

// The functions of the loaded library.
typedef struct {
    int (*global_init)(long);
    void *(*init)(void);
    int (*setopt)(void *, int, ...);
    void (*cleanup)(void *);
    const char *(*strerror)(int);
    void *(*append)(void *, const char *);
    void (*free_list)(void *);
    void *(*multi_init)(void);
    int (*multi_add)(void *, void *);
    int (*multi_remove)(void *, void *);
    int (*multi_perform)(void *, int *);
    int (*multi_wait)(void *, void *, unsigned, int, int *);
    stubd_curl_message *(*multi_read)(void *, int *);
    int (*multi_cleanup)(void *);
} stubd_curl;

enum {
    // Options. Each has the value of libcurl's CURLOPT_ constant of the same name.
    STUBD_CURL_CAINFO = 10065,
    STUBD_CURL_CAPATH = 10097,
    STUBD_CURL_CUSTOMREQUEST = 10036,
    STUBD_CURL_ERRORBUFFER = 10010,
    STUBD_CURL_FORBID_REUSE = 75,
    STUBD_CURL_FRESH_CONNECT = 74,
    STUBD_CURL_HEADERDATA = 10029,
    STUBD_CURL_HEADERFUNCTION = 20079,
    STUBD_CURL_HTTPHEADER = 10023,
    STUBD_CURL_HTTP_VERSION = 84,
    STUBD_CURL_NOBODY = 44,
    STUBD_CURL_NOSIGNAL = 99,
    STUBD_CURL_POSTFIELDS = 10015,
    STUBD_CURL_POSTFIELDSIZE = 60,
    STUBD_CURL_PROXY = 10004,
    STUBD_CURL_REQUEST_TARGET = 10266,
    STUBD_CURL_URL = 10002,
    STUBD_CURL_WRITEDATA = 10001,
    STUBD_CURL_WRITEFUNCTION = 20011,

    // Other constants, with their names in libcurl.
    STUBD_CURL_HTTP_1_1 = 2,      // CURL_HTTP_VERSION_1_1
    STUBD_CURL_UNVERIFIED = 60,   // CURLE_PEER_FAILED_VERIFICATION
    STUBD_CURL_ERROR_SIZE = 256,  // CURL_ERROR_SIZE
};

// Fills in `curl` from the library of this name, and initializes that library. Returns whether both worked.
static inline int stubd_curl_load(const char *name, stubd_curl *curl) {
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (!library) return 0;

    *(void **)&curl->global_init = dlsym(library, "curl_global_init");
    *(void **)&curl->init = dlsym(library, "curl_easy_init");
    *(void **)&curl->setopt = dlsym(library, "curl_easy_setopt");
    *(void **)&curl->cleanup = dlsym(library, "curl_easy_cleanup");
    *(void **)&curl->strerror = dlsym(library, "curl_easy_strerror");
    *(void **)&curl->append = dlsym(library, "curl_slist_append");
    *(void **)&curl->free_list = dlsym(library, "curl_slist_free_all");
    *(void **)&curl->multi_init = dlsym(library, "curl_multi_init");
    *(void **)&curl->multi_add = dlsym(library, "curl_multi_add_handle");
    *(void **)&curl->multi_remove = dlsym(library, "curl_multi_remove_handle");
    *(void **)&curl->multi_perform = dlsym(library, "curl_multi_perform");
    *(void **)&curl->multi_wait = dlsym(library, "curl_multi_wait");
    *(void **)&curl->multi_read = dlsym(library, "curl_multi_info_read");
    *(void **)&curl->multi_cleanup = dlsym(library, "curl_multi_cleanup");

    int has_every_function = curl->global_init && curl->init && curl->setopt && curl->cleanup && curl->strerror &&
                             curl->append && curl->free_list && curl->multi_init && curl->multi_add &&
                             curl->multi_remove && curl->multi_perform && curl->multi_wait && curl->multi_read &&
                             curl->multi_cleanup;
    if (!has_every_function) return 0;

    const long with_tls = 3;  // CURL_GLOBAL_ALL
    return curl->global_init(with_tls) == 0;
}

// Swift cannot call the variadic curl_easy_setopt, so there is one wrapper for each type of value.
static inline int stubd_curl_set_number(stubd_curl curl, void *handle, int option, long value) {
    return curl.setopt(handle, option, value);
}

static inline int stubd_curl_set_pointer(stubd_curl curl, void *handle, int option, const void *value) {
    return curl.setopt(handle, option, value);
}

static inline int stubd_curl_set_callback(stubd_curl curl, void *handle, int option, stubd_curl_callback value) {
    return curl.setopt(handle, option, value);
}
