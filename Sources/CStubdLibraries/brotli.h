// Loads Brotli's decoder on first use. Few files need it, so neither a build nor a start should depend on it.
// See https://github.com/google/brotli/blob/master/c/include/brotli/decode.h.
#pragma once

#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    void *(*create)(void *allocate, void *release, void *context);
    int (*decompress)(void *, size_t *in_size, const uint8_t **in, size_t *out_size, uint8_t **out, size_t *total);
    void (*destroy)(void *);
} stubd_brotli;

// Results of `decompress`.
enum { STUBD_BROTLI_SUCCESS = 1, STUBD_BROTLI_NEEDS_MORE_OUTPUT = 3 };

// Returns 1 if the library has every function.
static inline int stubd_brotli_load(const char *name, stubd_brotli *brotli) {
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (!library) return 0;

    brotli->create = dlsym(library, "BrotliDecoderCreateInstance");
    brotli->decompress = dlsym(library, "BrotliDecoderDecompressStream");
    brotli->destroy = dlsym(library, "BrotliDecoderDestroyInstance");
    return brotli->create && brotli->decompress && brotli->destroy;
}
