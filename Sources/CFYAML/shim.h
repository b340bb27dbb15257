#pragma once

#include <libfyaml.h>

// A parser for YAML 1.2 that collects its errors, and prints nothing. Its flags are macros that Swift does not import.
static inline struct fy_parser *stubd_yaml_parser(void) {
    struct fy_diag_cfg diag_config;
    fy_diag_cfg_default(&diag_config);
    diag_config.fp = NULL;
    diag_config.level = FYET_ERROR;
    struct fy_diag *diag = fy_diag_create(&diag_config);
    if (!diag) return NULL;
    fy_diag_set_collect_errors(diag, true);

    // Most other parsers allow the lines inside brackets to have any indentation, and so many files do that.
    const struct fy_parse_cfg config = {
        .flags = FYPCF_QUIET | FYPCF_DEFAULT_VERSION_1_2 | FYPCF_JSON_NONE | FYPCF_SLOPPY_FLOW_INDENTATION,
        .diag = diag,
    };
    struct fy_parser *parser = fy_parser_create(&config);
    fy_diag_unref(diag);
    return parser;
}
