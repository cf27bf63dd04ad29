/* Follows a run check's plan as a client of the C API. steps/runcheck/plan.py has the protocol. */
#include "win32.h"

typedef struct { const void *data; size_t length; } Buffer;
typedef struct { void *operation; int index; } Output;
/* A TF_TString that only points at its text. Cores from 2.4 on take these. */
typedef struct { size_t size_and_type; const char *text; size_t unused; } StringView;

enum { MOST = 256, TF_STRING = 7, STRING_VIEW = 3, CP_UTF8 = 65001, SEARCH_BESIDE = 8 };

static void *core, *status;
static int step;

static void *find(const char *name) {
  void *function = GetProcAddress(core, name);
  if (!function) {
    say("The core does not export ");
    say(name);
    quit(1);
  }
  return function;
}

/* Every argument used here is an integer or a pointer, so one signature serves all calls. */
#define CALL(type, name, ...) ((type(*)(void *, ...))find(#name))((void *)__VA_ARGS__)

static void write_result(const char *suffix, const void *data, size_t size) {
  char name[32];
  sprintf(name, "%d.%s", step, suffix);
  void *file = fopen(name, "wb");
  if (!file || fwrite(data, 1, size, file) != size || fclose(file)) quit(1);
}

static void write_output(int index, const void *data, size_t size) {
  char suffix[16];
  sprintf(suffix, "%d", index);
  write_result(suffix, data, size);
}

static Buffer read_file(const char *name) {
  void *file = fopen(name, "rb");
  if (!file) quit(1);
  fseek(file, 0, 2);
  size_t size = (size_t)ftell(file);
  fseek(file, 0, 0);
  char *data = calloc(size + 1, 1);
  if (!data || fread(data, 1, size, file) != size) quit(1);
  fclose(file);
  return (Buffer){data, size};
}

/* Cuts the text up to `separator` off `*rest`. */
static char *next(char **rest, char separator) {
  char *first = *rest, *end = strchr(first, separator);
  *rest = end ? end + 1 : first + strlen(first);
  if (end) *end = 0;
  return first;
}

static int failed(void) { return CALL(int, TF_GetCode, status) != 0; }

static int find_outputs(void *graph, char *names, Output *found) {
  int count = 0;
  while (*names && count < MOST) {
    char *index = next(&names, ','), *name = next(&index, ':');
    found[count].operation = CALL(void *, TF_GraphOperationByName, graph, name);
    found[count].index = (int)strtol(index, NULL, 10);
    if (!found[count++].operation) {
      CALL(void, TF_SetStatus, status, 5, "The graph lacks a node that the case names");
      return 0;
    }
  }
  return count;
}

static void fetch(void *session, void *graph, char *names, Output *feed, void *value) {
  static Output outputs[MOST];
  static void *results[MOST];
  int count = find_outputs(graph, names, outputs);
  if (!count) return;
  CALL(void, TF_SessionRun, session, NULL, feed, &value, feed ? 1 : 0, outputs, results, count,
       NULL, 0, NULL, status);
  for (int i = 0; i < count && !failed(); i++)
    write_output(i, CALL(void *, TF_TensorData, results[i]),
                 CALL(size_t, TF_TensorByteSize, results[i]));
}

static void run_graph(char *fields) {
  static Output targets[MOST];
  Buffer file = read_file(next(&fields, '\t'));
  void *graph = CALL(void *, TF_NewGraph, NULL);
  CALL(void, TF_GraphImportGraphDef, graph,
       CALL(void *, TF_NewBufferFromString, file.data, file.length),
       CALL(void *, TF_NewImportGraphDefOptions, NULL), status);
  if (failed()) return;
  void *session = CALL(void *, TF_NewSession, graph, CALL(void *, TF_NewSessionOptions, NULL), status);
  if (failed()) return;
  int count = find_outputs(graph, next(&fields, '\t'), targets);
  for (int i = 0; i < count && !failed(); i++)
    CALL(void, TF_SessionRun, session, NULL, NULL, NULL, 0, NULL, NULL, 0, &targets[i].operation, 1,
         NULL, status);
  if (!failed()) fetch(session, graph, next(&fields, '\t'), NULL, NULL);
}

static void *string_tensor(char *fields) {
  static StringView views[MOST];
  int64_t count = 0;
  for (; *fields && count < MOST; count++) {
    char *text = next(&fields, '\t');
    size_t size = strlen(text + 1) / 2;
    for (size_t i = 0; i < size; i++)
      text[i] = (char)strtol((char[]){text[2 * i + 1], text[2 * i + 2], 0}, NULL, 16);
    views[count] = (StringView){size << 2 | STRING_VIEW, text, 0};
  }
  void *tensor = CALL(void *, TF_AllocateTensor, TF_STRING, &count, 1, count * sizeof *views);
  StringView *data = CALL(StringView *, TF_TensorData, tensor);
  for (int64_t i = 0; i < count; i++) data[i] = views[i];
  return tensor;
}

static void run_model(char *fields) {
  static Output feed[MOST];
  char *folder = next(&fields, '\t'), *tags = next(&fields, '\t');
  static const char *tag_list[MOST];
  int tag_count = 0;
  while (*tags && tag_count < MOST) tag_list[tag_count++] = next(&tags, ',');
  void *graph = CALL(void *, TF_NewGraph, NULL);
  void *session = CALL(void *, TF_LoadSessionFromSavedModel, CALL(void *, TF_NewSessionOptions, NULL),
                       NULL, folder, tag_list, tag_count, graph, NULL, status);
  if (failed() || !find_outputs(graph, next(&fields, '\t'), feed)) return;
  char *outputs = next(&fields, '\t');
  fetch(session, graph, outputs, feed, string_tensor(fields));
}

static void load_core(const char *path) {
  static wchar_t wide[32768];
  MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, 32768);
  core = LoadLibraryExW(wide, NULL, SEARCH_BESIDE);
  if (!core) {
    char text[64];
    sprintf(text, "The core did not load: error 0x%08X\n", GetLastError());
    say(text);
    quit(1);
  }
}

void start(void) {
  SetErrorMode(0x8003); /* no dialog box for a crash or a missing DLL */
  load_core(read_file("core.txt").data);
  char *plan = (char *)read_file("plan.txt").data;
  for (; *plan; step++) {
    char *fields = next(&plan, '\n'), *verb = next(&fields, '\t');
    status = CALL(void *, TF_NewStatus, NULL);
    if (!strcmp(verb, "ops")) {
      Buffer *list = CALL(Buffer *, TF_GetAllOpList, NULL);
      write_output(0, list->data, list->length);
    } else if (!strcmp(verb, "load")) {
      void *library = CALL(void *, TF_LoadLibrary, fields, status);
      if (!failed()) {
        typedef struct { Buffer buffer; void *deallocator; } Returned;
        Returned list = ((Returned(*)(void *))find("TF_GetOpList"))(library);
        write_output(0, list.buffer.data, list.buffer.length);
      }
    } else if (!strcmp(verb, "graph")) {
      run_graph(fields);
    } else {
      run_model(fields);
    }
    const char *message = CALL(const char *, TF_Message, status);
    write_result(failed() ? "error" : "ok", message, strlen(message));
  }
  quit(0);
}
