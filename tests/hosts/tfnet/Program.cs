// With no argument, TensorFlow.NET computes a number and a string. With one, ML.NET scores that graph.
using System;
using System.Linq;
using System.Text;
using Microsoft.ML;
using Microsoft.ML.Data;
using static Tensorflow.Binding;

if (args.Length == 0)
{
    Console.WriteLine($"version: {tf.VERSION}");
    using var session = tf.Session();
    var product = tf.matmul(tf.constant(new float[,] { { 1, 2 } }), tf.constant(new float[,] { { 3 }, { 4 } }));
    Console.WriteLine($"number: {session.run(product).GetSingle(0, 0)}");
    var joined = session.run(tf.add(tf.constant("a text that is "), tf.constant("longer than 24 bytes")));
    Console.WriteLine($"string: {(joined.dtype == typeof(byte) ? Encoding.UTF8.GetString(joined.ToByteArray()) : joined.ToString())}");
}
else
{
    var context = new MLContext();
    var rows = context.Data.LoadFromEnumerable([new Row { x = [1, 2] }, new Row { x = [-3, 0.5f] }]);
    var pipeline = context.Model.LoadTensorFlowModel(args[0]).ScoreTensorFlowModel("y", "x");
    var scores = pipeline.Fit(rows).Transform(rows).GetColumn<float[]>("y");
    Console.WriteLine($"scores: {string.Join(' ', scores.SelectMany(row => row))}");
}

class Row
{
    [VectorType(2)] public float[] x;
}
