// Gives two sentences to a SavedModel with one input of text, whose folder is the argument.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;

static unsafe class Program
{
    const int FloatType = 1, Int32Type = 3, StringType = 7, Int64Type = 9, StringSize = 24;

    static void Main(string[] args)
    {
        Oplink.OpLibraries.Load();

        nint status = TF_NewStatus(), graph = TF_NewGraph();
        Buffer* metaGraph = TF_NewBuffer();
        nint session = TF_LoadSessionFromSavedModel(
            TF_NewSessionOptions(), 0, args[0], ["serve"], 1, graph, metaGraph, status);
        Check(status);

        string[] texts = ["Grüße aus dem Café", "東京の天気 is fine 🙂"];
        nint text = TF_AllocateTensor(StringType, [texts.Length], 1, texts.Length * StringSize);
        for (int i = 0; i < texts.Length; i++)
        {
            byte[] bytes = Encoding.UTF8.GetBytes(texts[i]);
            TF_StringInit(TF_TensorData(text) + i * StringSize);
            TF_StringCopy(TF_TensorData(text) + i * StringSize, bytes, bytes.Length);
        }

        // In the MetaGraphDef, field 5 has the signatures, whose inputs are field 1 and outputs field 2.
        byte[] meta = new Span<byte>((void*)metaGraph->Data, (int)metaGraph->Length).ToArray();
        byte[] signature = Map(meta, 5).GetValueOrDefault("serving_default")
            ?? throw new ArgumentException("The model has no signature serving_default.");
        var (inputs, outputs) = (Map(signature, 1), Map(signature, 2));
        if (inputs.Count != 1)
        {
            throw new ArgumentException($"This example feeds one input, and the model has {inputs.Count}.");
        }

        Output feed = Find(graph, inputs.Values.Single());
        Output[] fetches = [.. outputs.Values.Select(info => Find(graph, info))];
        nint[] results = new nint[fetches.Length];
        TF_SessionRun(session, 0, &feed, &text, 1, fetches, results, fetches.Length, 0, 0, 0, status);
        Check(status);

        foreach (var (name, tensor) in outputs.Keys.Zip(results))
        {
            var values = Enumerable.Range(0, (int)TF_TensorElementCount(tensor)).Select(i => Value(tensor, i));
            Console.WriteLine($"{name}: {string.Join(' ', values)}");
        }
    }

    static object Value(nint tensor, int index)
    {
        nint data = TF_TensorData(tensor), text = data + index * StringSize;
        return TF_TensorType(tensor) switch
        {
            FloatType => ((float*)data)[index],
            Int32Type => ((int*)data)[index],
            Int64Type => ((long*)data)[index],
            StringType => Marshal.PtrToStringUTF8(TF_StringGetDataPointer(text), (int)TF_StringGetSize(text)),
            var type => throw new NotSupportedException($"This example cannot print a tensor of type {type}."),
        };
    }

    // Field 1 of a TensorInfo is a dense tensor's name, such as "StatefulPartitionedCall:0".
    static Output Find(nint graph, byte[] info) =>
        Fields(info, 1).Select(Encoding.UTF8.GetString).SingleOrDefault()?.Split(':') is [var name, var index]
            ? new Output(TF_GraphOperationByName(graph, name), int.Parse(index))
            : throw new NotSupportedException("This example takes no ragged or sparse tensors.");

    static SortedDictionary<string, byte[]> Map(byte[] message, int number) =>
        new(Fields(message, number).ToDictionary(
            entry => Encoding.UTF8.GetString(Fields(entry, 1).Single()), entry => Fields(entry, 2).Single()));

    // The fields of one number in a protocol buffer. A real program would use Google.Protobuf.
    static IEnumerable<byte[]> Fields(byte[] message, int number)
    {
        using var reader = new BinaryReader(new MemoryStream(message));
        while (reader.BaseStream.Position < message.Length)
        {
            // These messages hold only integers, and bytes that follow their length.
            long tag = reader.Read7BitEncodedInt64(), value = reader.Read7BitEncodedInt64();
            byte[] bytes = tag % 8 == 2 ? reader.ReadBytes((int)value) : [];
            if (tag / 8 == number)
            {
                yield return bytes;
            }
        }
    }

    static void Check(nint status)
    {
        if (TF_GetCode(status) != 0)
        {
            throw new InvalidOperationException(Marshal.PtrToStringUTF8(TF_Message(status)));
        }
    }

    record struct Output(nint Operation, int Index);
    record struct Buffer(nint Data, nint Length, nint Deallocator);

    const string Core = "tensorflow";
    [DllImport(Core)] static extern nint TF_NewStatus();
    [DllImport(Core)] static extern int TF_GetCode(nint status);
    [DllImport(Core)] static extern nint TF_Message(nint status);
    [DllImport(Core)] static extern Buffer* TF_NewBuffer();
    [DllImport(Core)] static extern nint TF_NewGraph();
    [DllImport(Core)] static extern nint TF_NewSessionOptions();
    [DllImport(Core)] static extern nint TF_GraphOperationByName(nint graph, string name);
    [DllImport(Core)] static extern nint TF_AllocateTensor(int type, long[] shape, int rank, nint size);
    [DllImport(Core)] static extern nint TF_TensorData(nint tensor);
    [DllImport(Core)] static extern int TF_TensorType(nint tensor);
    [DllImport(Core)] static extern long TF_TensorElementCount(nint tensor);
    [DllImport(Core)] static extern void TF_StringInit(nint text);
    [DllImport(Core)] static extern void TF_StringCopy(nint text, byte[] bytes, nint size);
    [DllImport(Core)] static extern nint TF_StringGetDataPointer(nint text);
    [DllImport(Core)] static extern nint TF_StringGetSize(nint text);

    [DllImport(Core)]
    static extern nint TF_LoadSessionFromSavedModel(
        nint options, nint runOptions, [MarshalAs(UnmanagedType.LPUTF8Str)] string folder,
        string[] tags, int tagCount, nint graph, Buffer* metaGraph, nint status);

    [DllImport(Core)]
    static extern void TF_SessionRun(
        nint session, nint runOptions, Output* feeds, nint* inputs, int inputCount, Output[] fetches,
        [Out] nint[] outputs, int outputCount, nint targets, int targetCount, nint metadata, nint status);
}
