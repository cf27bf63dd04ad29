// Tokenizes two sentences with the SentencePiece op in a SavedModel, whose folder is the argument.
using System;
using System.Runtime.InteropServices;
using System.Text;

static unsafe class Program
{
    const int StringType = 7, StringSize = 24;

    static void Main(string[] args)
    {
        Oplink.OpLibraries.Load();

        nint status = TF_NewStatus(), graph = TF_NewGraph();
        nint session = TF_LoadSessionFromSavedModel(
            TF_NewSessionOptions(), 0, args[0], ["serve"], 1, graph, 0, status);
        Check(status);

        string[] texts = ["Grüße aus dem Café", "東京の天気 is fine 🙂"];
        nint text = TF_AllocateTensor(StringType, [texts.Length], 1, texts.Length * StringSize);
        for (int i = 0; i < texts.Length; i++)
        {
            byte[] bytes = Encoding.UTF8.GetBytes(texts[i]);
            TF_StringInit(TF_TensorData(text) + i * StringSize);
            TF_StringCopy(TF_TensorData(text) + i * StringSize, bytes, bytes.Length);
        }

        Output feed = Find(graph, "serving_default_text"), fetch = Find(graph, "StatefulPartitionedCall");
        nint ids;
        TF_SessionRun(session, 0, &feed, &text, 1, &fetch, &ids, 1, 0, 0, 0, status);
        Check(status);

        var values = new Span<int>((void*)TF_TensorData(ids), (int)TF_TensorElementCount(ids));
        Console.WriteLine($"ids: {string.Join(' ', values.ToArray())}");
    }

    static Output Find(nint graph, string name) =>
        TF_GraphOperationByName(graph, name) is not 0 and var operation
            ? new Output(operation, 0)
            : throw new ArgumentException($"The model has no operation {name}.");

    static void Check(nint status)
    {
        if (TF_GetCode(status) != 0)
        {
            throw new InvalidOperationException(Marshal.PtrToStringUTF8(TF_Message(status)));
        }
    }

    record struct Output(nint Operation, int Index);

    const string Core = "tensorflow";
    [DllImport(Core)] static extern nint TF_NewStatus();
    [DllImport(Core)] static extern int TF_GetCode(nint status);
    [DllImport(Core)] static extern nint TF_Message(nint status);
    [DllImport(Core)] static extern nint TF_NewGraph();
    [DllImport(Core)] static extern nint TF_NewSessionOptions();
    [DllImport(Core)] static extern nint TF_GraphOperationByName(nint graph, string name);
    [DllImport(Core)] static extern nint TF_AllocateTensor(int type, long[] shape, int rank, nint size);
    [DllImport(Core)] static extern nint TF_TensorData(nint tensor);
    [DllImport(Core)] static extern long TF_TensorElementCount(nint tensor);
    [DllImport(Core)] static extern void TF_StringInit(nint text);
    [DllImport(Core)] static extern void TF_StringCopy(nint text, byte[] bytes, nint size);

    [DllImport(Core)]
    static extern nint TF_LoadSessionFromSavedModel(
        nint options, nint runOptions, [MarshalAs(UnmanagedType.LPUTF8Str)] string folder,
        string[] tags, int tagCount, nint graph, nint metaGraph, nint status);

    [DllImport(Core)]
    static extern void TF_SessionRun(
        nint session, nint runOptions, Output* feeds, nint* inputs, int inputCount, Output* fetches,
        nint* outputs, int outputCount, nint targets, int targetCount, nint metadata, nint status);
}
