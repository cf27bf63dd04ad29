/* Follows a run check's plan as a client of the C API. runcheck/plan.py has the protocol. */
#include "win32.h"

typedef struct {
  const void* data;
  size_t length;
} Buffer;
typedef struct {
  void* operation;
  int index;
} Output;
/* A TF_TString that only points at its text. Cores from 2.4 on take these. */
typedef struct {
  size_t size_and_type;
  const char* text;
  size_t unused;
} StringView;
typedef struct {
  void *graph, *session;
} Loaded;

enum {
  MOST = 256,
  TF_INT32 = 3,
  TF_STRING = 7,
  STRING_VIEW = 3,
  CP_UTF8 = 65001,
  SEARCH_BESIDE = 8
};

static void *core, *status;
static int step;

static void* find(const char* name) {
  void* function = GetProcAddress(core, name);
  if (!function) {
    say("The core does not export ");
    say(name);
    quit(1);
  }
  return function;
}

/* Every argument used here is an integer or a pointer, so one signature serves all calls. */
#define CALL(type, name, ...) ((type (*)(void*, ...))find(#name))((void*)__VA_ARGS__)

static int exists(const char* name) { return GetFileAttributesA(name) != UINT32_MAX; }

static void write_result(const char* suffix, const void* data, size_t size) {
  char name[32];
  sprintf(name, "%d.%s", step, suffix);
  void* file = fopen(name, "wb");
  if (!file || fwrite(data, 1, size, file) != size || fclose(file)) quit(1);
}

static void write_output(int index, const void* data, size_t size) {
  char suffix[16];
  sprintf(suffix, "%d", index);
  write_result(suffix, data, size);
}

static Buffer read_file(const char* name) {
  void* file = fopen(name, "rb");
  if (!file) quit(1);
  fseek(file, 0, 2);
  size_t size = (size_t)ftell(file);
  fseek(file, 0, 0);
  char* data = calloc(size + 1, 1);
  if (!data || fread(data, 1, size, file) != size) quit(1);
  fclose(file);
  return (Buffer){data, size};
}

/* Cuts the text up to `separator` off `*rest`. */
static char* next(char** rest, char separator) {
  char *first = *rest, *end = strchr(first, separator);
  *rest = end ? end + 1 : first + strlen(first);
  if (end) *end = 0;
  return first;
}

static int failed(void) { return CALL(int, TF_GetCode, status) != 0; }

static int find_outputs(void* graph, char* names, Output* found) {
  int count = 0;
  while (*names && count < MOST) {
    char *index = next(&names, ','), *name = next(&index, ':');
    found[count].operation = CALL(void*, TF_GraphOperationByName, graph, name);
    found[count].index = (int)strtol(index, NULL, 10);
    if (!found[count++].operation) {
      CALL(void, TF_SetStatus, status, 5, "The graph lacks a node that the case names");
      return 0;
    }
  }
  return count;
}

static void fetch(void* session, void* graph, char* names, Output* feed, void* value) {
  static Output outputs[MOST];
  static void* results[MOST];
  int count = find_outputs(graph, names, outputs);
  if (!count) return;
  CALL(void, TF_SessionRun, session, NULL, feed, &value, feed ? 1 : 0, outputs, results, count,
       NULL, 0, NULL, status);
  for (int i = 0; i < count && !failed(); i++)
    write_output(i, CALL(void*, TF_TensorData, results[i]),
                 CALL(size_t, TF_TensorByteSize, results[i]));
}

static Loaded import_graph(const char* name) {
  Buffer file = read_file(name);
  Loaded loaded = {CALL(void*, TF_NewGraph, NULL), NULL};
  CALL(void, TF_GraphImportGraphDef, loaded.graph,
       CALL(void*, TF_NewBufferFromString, file.data, file.length),
       CALL(void*, TF_NewImportGraphDefOptions, NULL), status);
  if (!failed())
    loaded.session =
        CALL(void*, TF_NewSession, loaded.graph, CALL(void*, TF_NewSessionOptions, NULL), status);
  return loaded;
}

static void run_graph(char* fields) {
  static Output targets[MOST];
  Loaded loaded = import_graph(next(&fields, '\t'));
  if (failed()) return;
  void *graph = loaded.graph, *session = loaded.session;
  int count = find_outputs(graph, next(&fields, '\t'), targets);
  for (int i = 0; i < count && !failed(); i++)
    CALL(void, TF_SessionRun, session, NULL, NULL, NULL, 0, NULL, NULL, 0, &targets[i].operation, 1,
         NULL, status);
  if (!failed()) fetch(session, graph, next(&fields, '\t'), NULL, NULL);
}

static void* string_tensor(char* fields) {
  static StringView views[MOST];
  int64_t count = 0;
  for (; *fields && count < MOST; count++) {
    char* text = next(&fields, '\t');
    size_t size = strlen(text + 1) / 2;
    for (size_t i = 0; i < size; i++)
      text[i] = (char)strtol((char[]){text[2 * i + 1], text[2 * i + 2], 0}, NULL, 16);
    views[count] = (StringView){size << 2 | STRING_VIEW, text, 0};
  }
  void* tensor = CALL(void*, TF_AllocateTensor, TF_STRING, &count, 1, count * sizeof *views);
  StringView* data = CALL(StringView*, TF_TensorData, tensor);
  for (int64_t i = 0; i < count; i++) data[i] = views[i];
  return tensor;
}

/* Takes the fields FOLDER and TAGS. */
static Loaded load_model(char** fields) {
  char *folder = next(fields, '\t'), *tags = next(fields, '\t');
  static const char* tag_list[MOST];
  int tag_count = 0;
  while (*tags && tag_count < MOST) tag_list[tag_count++] = next(&tags, ',');
  Loaded loaded = {CALL(void*, TF_NewGraph, NULL), NULL};
  loaded.session =
      CALL(void*, TF_LoadSessionFromSavedModel, CALL(void*, TF_NewSessionOptions, NULL), NULL,
           folder, tag_list, tag_count, loaded.graph, NULL, status);
  return loaded;
}

static void run_model(char* fields) {
  static Output feed[MOST];
  Loaded model = load_model(&fields);
  if (failed() || !find_outputs(model.graph, next(&fields, '\t'), feed)) return;
  char* outputs = next(&fields, '\t');
  fetch(model.session, model.graph, outputs, feed, string_tensor(fields));
}

static struct {
  Loaded model, codec;
  int ready, feed_count, fetch_count;
  Output feeds[MOST], fetches[MOST], inputs[MOST], write;
  Output outputs[1 + MOST]; /* after the call's number */
} served;

static void serve(char* fields) {
  static char call_node[] = "call", write_node[] = "write";
  served.model = load_model(&fields);
  if (failed()) return;
  next(&fields, '\t'); /* the signature's tensors are enough here */
  served.feed_count = find_outputs(served.model.graph, next(&fields, '\t'), served.feeds);
  served.fetch_count = find_outputs(served.model.graph, next(&fields, '\t'), served.fetches);
  if (!failed()) served.codec = import_graph(next(&fields, '\t'));
  if (failed()) return;
  find_outputs(served.codec.graph, next(&fields, '\t'), served.inputs);
  find_outputs(served.codec.graph, next(&fields, '\t'), served.outputs + 1);
  find_outputs(served.codec.graph, call_node, served.outputs);
  find_outputs(served.codec.graph, write_node, &served.write);
  served.ready = !failed();
}

static void release(void** tensors, int count) {
  for (int i = 0; i < count; i++) {
    if (tensors[i]) CALL(void, TF_DeleteTensor, tensors[i]);
    tensors[i] = NULL;
  }
}

static void call(void) {
  static void *inputs[MOST], *outputs[1 + MOST];
  outputs[0] = CALL(void*, TF_AllocateTensor, TF_INT32, NULL, 0, sizeof step);
  *CALL(int*, TF_TensorData, outputs[0]) = step;
  CALL(void, TF_SessionRun, served.codec.session, NULL, served.outputs, outputs, 1, served.inputs,
       inputs, served.feed_count, NULL, 0, NULL, status);
  if (!failed())
    CALL(void, TF_SessionRun, served.model.session, NULL, served.feeds, inputs, served.feed_count,
         served.fetches, outputs + 1, served.fetch_count, NULL, 0, NULL, status);
  if (!failed())
    CALL(void, TF_SessionRun, served.codec.session, NULL, served.outputs, outputs,
         1 + served.fetch_count, NULL, NULL, 0, &served.write.operation, 1, NULL, status);
  release(inputs, served.feed_count);
  release(outputs, 1 + served.fetch_count);
}

static void end_step(void) {
  const char* message = CALL(const char*, TF_Message, status);
  write_result(failed() ? "error" : "ok", message, strlen(message));
  if (failed()) write_result("failed", "", 0);
  CALL(void, TF_DeleteStatus, status);
}

static void put_code_in_message(void) {
  static char text[4200];
  int code = CALL(int, TF_GetCode, status);
  sprintf(text, "status %d: %.4096s", code, CALL(const char*, TF_Message, status));
  CALL(void, TF_SetStatus, status, code, text);
}

static void answer_calls(void) {
  for (char name[32];; step++) {
    sprintf(name, "%d.go", step);
    for (int waits = 0; !exists(name); waits++) Sleep(waits < 20 ? 2 : 20);
    status = CALL(void*, TF_NewStatus, NULL);
    call();
    if (failed()) put_code_in_message();
    end_step();
  }
}

static uint32_t watch_plan(void* unused) {
  while (exists("plan.txt")) Sleep(100);
  quit(1);
}

static void load_core(const char* path) {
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
  CreateThread(NULL, 0, watch_plan, NULL, 0, NULL);
  load_core(read_file("core.txt").data);
  char* plan = (char*)read_file("plan.txt").data;
  for (; *plan; step++) {
    char *fields = next(&plan, '\n'), *verb = next(&fields, '\t');
    status = CALL(void*, TF_NewStatus, NULL);
    if (!strcmp(verb, "ops")) {
      Buffer* list = CALL(Buffer*, TF_GetAllOpList, NULL);
      write_output(0, list->data, list->length);
    } else if (!strcmp(verb, "load")) {
      void* library = CALL(void*, TF_LoadLibrary, fields, status);
      if (!failed()) {
        typedef struct {
          Buffer buffer;
          void* deallocator;
        } Returned;
        Returned list = ((Returned (*)(void*))find("TF_GetOpList"))(library);
        write_output(0, list.buffer.data, list.buffer.length);
      }
    } else if (!strcmp(verb, "graph")) {
      run_graph(fields);
    } else if (!strcmp(verb, "serve")) {
      serve(fields);
    } else {
      run_model(fields);
    }
    end_step();
  }
  if (served.ready) answer_calls();
  quit(0);
}
