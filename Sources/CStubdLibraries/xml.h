// Loads libxml2 on first use. On Debian it brings ICU with it, which would slow every start.
//
// The structures below are the leading fields of libxml2's public ones, which are part of its ABI. So building needs
// none of its headers. See https://gnome.pages.gitlab.gnome.org/libxml2/html/tree_8h.html.
#pragma once

#include <dlfcn.h>
#include <stddef.h>
#include <stdlib.h>

// xmlNs
typedef struct stubd_xml_namespace {
    struct stubd_xml_namespace *next;
    int type;
    const char *uri;
} stubd_xml_namespace;

// xmlNode. Every kind of node has the fields up to `document`, and an attribute also has `name_space`.
typedef struct stubd_xml_node {
    void *user_data;
    int type;
    const char *name;
    struct stubd_xml_node *children, *last, *parent, *next, *previous, *document;
    stubd_xml_namespace *name_space;
    const char *content;
    struct stubd_xml_node *attributes;
} stubd_xml_node;

// xmlEntity
typedef struct {
    void *user_data;
    int type;
    const char *name;
    void *links[6];
    const char *original, *content;
    int length;
    int entity_type;
} stubd_xml_entity;

// xmlNodeSet
typedef struct {
    int count, capacity;
    stubd_xml_node **nodes;
} stubd_xml_node_set;

// xmlXPathObject
typedef struct {
    int type;
    stubd_xml_node_set *node_set;
} stubd_xpath_result;

// xmlError
typedef struct {
    int domain, code;
    const char *message;
    int level;
    const char *file;
    int line;
} stubd_xml_error;

// The functions of the loaded library.
typedef struct {
    stubd_xml_node *(*read)(const void *, int, const char *url, const char *encoding, int options);
    void (*free_document)(stubd_xml_node *);
    stubd_xml_node *(*doctype)(stubd_xml_node *);
    char *(*text)(stubd_xml_node *);
    stubd_xml_node *(*copy_node)(stubd_xml_node *, stubd_xml_node *document, int deep);
    void (*free_node)(stubd_xml_node *);
    void *(*new_buffer)(void);
    int (*write_node)(void *buffer, stubd_xml_node *document, stubd_xml_node *, int level, int format);
    const char *(*buffer_text)(void *);
    void (*free_buffer)(void *);
    void *(*new_context)(stubd_xml_node *);
    int (*bind_prefix)(void *context, const char *prefix, const char *uri);
    stubd_xpath_result *(*evaluate)(stubd_xml_node *, const char *, void *context);
    int (*is_true)(stubd_xpath_result *);
    char *(*result_text)(stubd_xpath_result *);
    void (*free_result)(stubd_xpath_result *);
    void (*free_context)(void *);
    const stubd_xml_error *(*last_error)(void);
    void (*reset_error)(void);
    void (*set_error_handler)(void *context, void (*handler)(void *, const char *, ...));
    void (**release)(void *);
    int version;
} stubd_xml;

enum {
    // xmlElementType
    STUBD_XML_ELEMENT = 1,
    STUBD_XML_TEXT = 3,
    STUBD_XML_ENTITY_DECLARATION = 17,

    STUBD_XML_INTERNAL_GENERAL_ENTITY = 1,  // xmlEntityType
    STUBD_XPATH_NODE_SET = 1,               // xmlXPathObjectType

    // xmlParserOption
    STUBD_XML_EXPAND_ENTITIES = 1 << 1,    // XML_PARSE_NOENT
    STUBD_XML_NO_ERROR_OUTPUT = 1 << 5,    // XML_PARSE_NOERROR
    STUBD_XML_NO_WARNING_OUTPUT = 1 << 6,  // XML_PARSE_NOWARNING
    STUBD_XML_NO_NETWORK = 1 << 11,        // XML_PARSE_NONET
    STUBD_XML_CDATA_AS_TEXT = 1 << 14,     // XML_PARSE_NOCDATA
    STUBD_XML_IGNORE_ENCODING = 1 << 21,   // XML_PARSE_IGNORE_ENC
};

// Returns 1 if the library has every function.
static inline int stubd_xml_load(const char *name, stubd_xml *xml) {
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (!library) return 0;

    int has_all = 1;
#define STUBD_XML_FIND(field, symbol) has_all &= (xml->field = dlsym(library, symbol)) != NULL
    STUBD_XML_FIND(read, "xmlReadMemory");
    STUBD_XML_FIND(free_document, "xmlFreeDoc");
    STUBD_XML_FIND(doctype, "xmlGetIntSubset");
    STUBD_XML_FIND(text, "xmlNodeGetContent");
    STUBD_XML_FIND(copy_node, "xmlDocCopyNode");
    STUBD_XML_FIND(free_node, "xmlFreeNode");
    STUBD_XML_FIND(new_buffer, "xmlBufferCreate");
    STUBD_XML_FIND(write_node, "xmlNodeDump");
    STUBD_XML_FIND(buffer_text, "xmlBufferContent");
    STUBD_XML_FIND(free_buffer, "xmlBufferFree");
    STUBD_XML_FIND(new_context, "xmlXPathNewContext");
    STUBD_XML_FIND(bind_prefix, "xmlXPathRegisterNs");
    STUBD_XML_FIND(evaluate, "xmlXPathNodeEval");
    STUBD_XML_FIND(is_true, "xmlXPathCastToBoolean");
    STUBD_XML_FIND(result_text, "xmlXPathCastToString");
    STUBD_XML_FIND(free_result, "xmlXPathFreeObject");
    STUBD_XML_FIND(free_context, "xmlXPathFreeContext");
    STUBD_XML_FIND(last_error, "xmlGetLastError");
    STUBD_XML_FIND(reset_error, "xmlResetLastError");
    STUBD_XML_FIND(set_error_handler, "xmlSetGenericErrorFunc");
    STUBD_XML_FIND(release, "xmlFree");
#undef STUBD_XML_FIND

    void (*initialize)(void) = dlsym(library, "xmlInitParser");
    if (!has_all || !initialize) return 0;
    initialize();

    const char **version = dlsym(library, "xmlParserVersion");
    xml->version = version ? atoi(*version) : 0;
    return 1;
}

static inline void stubd_xml_ignore_error(void *context, const char *format, ...) {}

// Forgets this thread's last error, and keeps libxml2 from printing the thread's next ones.
static inline void stubd_xml_begin(stubd_xml xml) {
    xml.reset_error();
    xml.set_error_handler(NULL, stubd_xml_ignore_error);
}

// Sets `opLimit` of an xmlXPathContext, which came with libxml2 2.9.11. Apple changes its own copy of the library, so
// the field's place is only known on 64-bit Linux.
static inline void stubd_xpath_limit_steps(stubd_xml xml, void *context, unsigned long steps) {
#if defined(__linux__) && defined(__LP64__)
    const size_t offset_of_limit = 352;
    if (xml.version >= 20911) *(unsigned long *)((char *)context + offset_of_limit) = steps;
#endif
}
