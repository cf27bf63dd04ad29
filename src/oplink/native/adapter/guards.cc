#include "adapter/guards.h"

#include "base/core.h"
#include "adapter/regex_outline.h"
#include "adapter/wire.h"
#include "base/flatbuffer.h"

namespace oplink {

using tensorflow::Tensor;
using tensorflow::TensorShape;

// One run of a kernel, as its guards see it. Inputs have the names of the op's definition.
class Request {
 public:
  explicit Request(Call& call) : call(call) {}

  const TensorShape& shape(std::string_view name) const { return call.Input(name).shape(); }
  Input input(std::string_view name) const { return input(call.Input(name), name); }
  Input input(const Tensor& tensor, std::string_view name) const {
    const int64_t length = tensor.shape().dims() ? tensor.shape().dim_size(0) : Input::kScalar;
    return {call.node.op.name, name, tensor.dtype(), length, tensor.NumElements(), tensor.data()};
  }
  const Attr& attr(std::string_view name) const { return call.node.Get(name); }

  // Zeros, or empty strings.
  void SetBlank(int index, const TensorShape& shape) const {
    const Tensor& output = call.AllocateOutput(index, shape);
    memset(output.data(), 0, output.NumElements() * ElementSize(output.dtype()));
  }
  // The same, in place of the kernel.
  void Answer(int index, const TensorShape& shape) {
    SetBlank(index, shape);
    answered = true;
  }

  Call& call;
  bool answered = false;
};

struct Guard {
  const char* op;
  void (*check)(Request& request, const Guard& guard);
  const char* input = nullptr;
  const char* other = nullptr;
};

namespace guards {

static TensorShape ShapeOf(std::initializer_list<int64_t> sizes) {
  return TensorShape({sizes.begin(), sizes.size()});
}

static void RequireSplits(const Input& splits, int64_t values) {
  if (!splits.size()) splits.Refuse("must not be empty");
  for (int64_t index = 0, previous = 0; index < splits.size(); ++index) {
    const int64_t split = splits.integer(index);
    if (split < previous || split > values) {
      splits.Refuse("must not decrease and must lie between 0 and ", values, ", but holds ", split,
                    " at index ", index);
    }
    previous = split;
  }
}

static void RequireBelow(const Input& numbers, int64_t limit, Range range) {
  for (int64_t index = range.begin; index < range.end; ++index) {
    if (const int64_t number = numbers.integer(index); number < 0 || number >= limit) {
      numbers.Refuse("must lie between 0 and ", limit - 1, ", but holds ", number, " at index ",
                     index);
    }
  }
}

static void RequireBelow(const Input& numbers, int64_t limit) {
  RequireBelow(numbers, limit, {0, numbers.size()});
}

static void RequireShape(const Request& request, const char* name, const TensorShape& shape) {
  if (request.shape(name).IsSameSize(shape)) return;
  request.input(name).Refuse("must have the shape ", shape.DebugString(), ", but has ",
                             request.shape(name).DebugString());
}

// For many ops.

// The kernel reads as many elements as the first dimension says, whatever the others are.
static void Vector(Request& request, const Guard& guard) {
  const Input input = request.input(guard.input);
  input.Require({0, input.length()});
}

static void NotEmpty(Request& request, const Guard& guard) {
  request.input(guard.input).Require({0, 1});
}

static void Splits(Request& request, const Guard& guard) {
  RequireSplits(request.input(guard.input), request.input(guard.other).size());
}

// The kernel adds them up in 32 bits.
static void Counts(Request& request, const Guard& guard) {
  const Input counts = request.input(guard.input);
  RequireBelow(counts, INT32_MAX);
  for (int64_t index = 0, sum = 0; index < counts.size(); ++index) {
    if ((sum += counts.integer(index)) > INT32_MAX) counts.Refuse("adds up to over ", INT32_MAX);
  }
}

static void OneForEach(Request& request, const Guard& guard) {
  request.input(guard.input).Require({0, request.input(guard.other).size()});
}

static void ScalarOrOneForEach(Request& request, const Guard& guard) {
  if (request.shape(guard.input).dims() == 1 && !request.attr("return_nbest").boolean) {
    OneForEach(request, guard);
  }
}

// Only its outermost table is checked, as a model is a part of the graph and not of a request.
static void FlatModel(Request& request, const Guard& guard) {
  const Input model = request.input(guard.input);
  FlatTable(model).number<bool>(0);
}

// For tensorflow-text.

// The kernel takes a character's length from its first byte. One byte too many is the zero that
// ends the text.
static void WholeCharacters(Request& request, const Guard& guard) {
  const Input texts = request.input(guard.input);
  for (int64_t index = 0; index < texts.size(); ++index) {
    const std::string_view text = texts.text(index);
    size_t end = 0;
    while (end < text.size()) {
      const uint8_t lead = text[end];
      end += 1 + (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0);
    }
    if (end > text.size() + 1) texts.Refuse("ends within a character of UTF-8, at index ", index);
  }
}

// The kernel compares their first dimensions, and checks each split.
static void LabelRows(Request& request, const Guard& guard) {
  const Input splits = request.input(guard.input), texts = request.input(guard.other);
  if (splits.length() == texts.length() + 1) splits.Require({0, texts.size() + 1});
}

// The kernel searches again from the end of each match, and cuts at the match's first group.
static void Delimiter(Request& request, const Guard& guard) {
  const Input pattern = request.input(guard.input);
  if (request.shape(guard.input).dims() || !request.input(guard.other).size()) return;
  const RegexOutline outline(pattern.text(0));
  if (!outline.has_group()) return;
  if (outline.may_be_empty()) {
    pattern.Refuse("must match at least one character, or the split never ends: ", pattern.text(0));
  }
  if (!outline.sets_first_group()) {
    pattern.Refuse("must use its first group in every match: ", pattern.text(0));
  }
}

// As every core lays it out. The kernel takes any other value for a null pointer to its own.
struct AnyVariant {
  std::string type_name() const {
    constexpr int kTypeNameSlot = 8;
    void* value = is_inline ? const_cast<AnyVariant*>(this) : heap_value;
    std::string name;
    if (value) CallMeasuredSlot<void>(value, kTypeNameSlot, &name);
    return name;
  }

  void* heap_value;
  Unused<48> rest_of_inline_value;
  bool is_inline;
};

static void OffsetMaps(Request& request, const Guard& guard) {
  const Input maps = request.input(guard.input);
  for (int64_t index = 0; index < maps.size(); ++index) {
    if (!std::string_view(maps.at<AnyVariant>(index).type_name()).contains("OffsetMapVariant")) {
      maps.Refuse("must come from NormalizeUTF8WithOffsetsMap");
    }
  }
}

static void Ngrams(Request& request, const Guard& guard) {
  const TensorShape& shape = request.shape(guard.input);
  if (request.call.num_inputs() == 1) {
    request.input(guard.input).length();
    // The kernel divides by the last size.
    if (!shape.dim_size(shape.dims() - 1)) request.Answer(0, shape);
  }
  int64_t inner = shape.num_elements();
  for (int index = request.call.num_inputs() - 1; index > 0; --index) {
    const Input splits = request.input(request.call.Input(index), guard.other);
    RequireSplits(splits, inner);
    inner = splits.rows();
  }
}

static void SomeStates(Request& request, const Guard& guard) {
  const TensorShape& shape = request.shape(guard.input);
  if (shape.dims() < 2 || shape.dim_size(shape.dims() - 1)) return;
  request.input(guard.input).Refuse("must have at least one state");
}

static void CountPieces(Request& request, const Guard&) {
  constexpr uint64_t kPieceField = 1;  // of SentencePiece's ModelProto
  int64_t &kept = request.call.node.resource_manager.pieces, count = 0;
  if (__atomic_load_n(&kept, __ATOMIC_ACQUIRE) != kUncounted) return;
  wire::ReadFields(request.attr("model").text, [&](uint64_t field, uint64_t, std::string_view) {
    count += field == kPieceField;
  });
  __atomic_store_n(&kept, count, __ATOMIC_RELEASE);
}

static void PieceIds(Request& request, const Guard& guard) {
  const auto& handle = request.input(guard.other).at<tensorflow::ResourceHandle>(0);
  const int64_t pieces = PiecesOfResource(handle.name_);
  if (pieces != kUncounted) RequireBelow(request.input(guard.input), pieces);
}

static void WordpieceIds(Request& request, const Guard& guard) {
  constexpr int kDetokenizesField = 11, kPiecesField = 12;
  const Input model = request.input("wp_model"), splits = request.input(guard.other);
  const FlatTable table(model);
  if (!table.number<bool>(kDetokenizesField)) return;
  RequireBelow(request.input(guard.input), table.count_texts(kPiecesField),
               {splits.integer(0), splits.integer(splits.rows())});
}

// The kernel of 2.10 leaves them unset, and later ones give an empty row for each text.
static void UnaskedOffsets(Request& request, const Guard& guard) {
  if (request.attr("get_offsets").boolean) return;
  request.SetBlank(1, ShapeOf({0}));
  request.SetBlank(2, ShapeOf({request.input(guard.input).length() + 1}));
}

// For Addons, and so for the ops of contrib that run on its kernels.

// The shape of Resampler's output. False if the kernel refuses the shapes itself.
static bool Resampled(const Request& request, TensorShape& output) {
  const TensorShape &data = request.shape("data"), &warp = request.shape("warp");
  if (data.dims() != 4 || warp.dims() < 2 || warp.dim_size(warp.dims() - 1) != 2) return false;
  output = warp;
  output.set_dim(warp.dims() - 1, data.dim_size(3));
  return true;
}

// Both kernels divide by the size of the batch.
static void Resampling(Request& request, const Guard&) {
  TensorShape output;
  if (Resampled(request, output) && !output.dim_size(0) && !request.shape("data").dim_size(0)) {
    request.Answer(0, output);
  }
}

static void ResamplingGradient(Request& request, const Guard&) {
  TensorShape output;
  if (!Resampled(request, output) || !output.IsSameSize(request.shape("grad_output"))) return;
  const TensorShape& data = request.shape("data");
  if (output.dim_size(0) != data.dim_size(0)) {
    request.input("warp").Refuse("must have the batch size of data, ", data.dim_size(0));
  }
  if (output.num_elements()) return;
  request.Answer(0, data);
  request.Answer(1, request.shape("warp"));
}

// The kernel gives a pixel to each thread, and neighbours add to the same gradients without a
// lock. So each thread gets whole images.
static void CorrelationGradient(Request& request, const Guard& guard) {
  const TensorShape &top = request.shape(guard.input), &images = request.shape(guard.other);
  const int64_t stride = request.attr("stride_2").integer;
  if (stride < 1)
    Fail(TF_INVALID_ARGUMENT, request.call.node.op.name, ": stride_2 must be positive");
  const int64_t side = request.attr("max_displacement").integer / stride * 2 + 1;
  const int64_t height = top.dim_size(2), width = top.dim_size(3);
  RequireShape(request, guard.input, ShapeOf({images.dim_size(0), side * side, height, width}));
  request.call.device().grain = std::max<int64_t>(1, height * width);
}

static void RowIds(Request& request, const Guard& guard) {
  const TensorShape& table = request.shape(guard.other);
  if (table.dims() == 2) RequireBelow(request.input(guard.input), table.dim_size(0));
}

static void BagGradient(Request& request, const Guard&) {
  const TensorShape &bags = request.shape("indices"), &table = request.shape("params");
  RequireShape(request, "weights", bags);
  RequireShape(request, "grads", ShapeOf({bags.dim_size(0), table.dim_size(1)}));
}

template <int kRank>
static void EmptyImages(Request& request, const Guard& guard) {
  const TensorShape& shape = request.shape(guard.input);
  if (shape.dims() == kRank && !shape.num_elements()) request.Answer(0, shape);
}

// The kernel counts up to it, and so never passes the largest.
static void Skips(Request& request, const Guard& guard) {
  const Input skips = request.input(guard.input);
  if (skips.integer(0) == INT32_MAX) skips.Refuse("must be below ", INT32_MAX);
}

// An op's guards run in this order.
constexpr Guard kAll[] = {
    {"ConstrainedSequence", Counts, "sequence_lengths"},
    {"ConstrainedSequence", SomeStates, "scores"},
    {"FastBertNormalize", Vector, "input_values"},
    {"FastBertNormalize", FlatModel, "fast_bert_normalizer_model"},
    {"FastBertNormalize", UnaskedOffsets, "input_values"},
    {"FastWordpieceTokenizeWithOffsets", Vector, "input_values"},
    {"FastWordpieceTokenizeWithOffsets", FlatModel, "wp_model"},
    {"FindSourceOffsets", OffsetMaps, "offsets_map"},
    {"FindSourceOffsets", Splits, "input_offsets_splits", "input_offsets_values"},
    {"MaxSpanningTree", Counts, "num_nodes"},
    {"RegexSplitWithOffsets", Delimiter, "delim_regex_pattern", "input"},
    {"RougeL", Splits, "hyp_splits", "hyp_values"},
    {"RougeL", Splits, "ref_splits", "ref_values"},
    {"SentenceFragments", Counts, "row_lengths"},
    {"SentenceFragments", OneForEach, "token_properties", "token_word"},
    {"SentencepieceDetokenizeOp", Splits, "input_splits", "input_values"},
    {"SentencepieceIdToStringOp", PieceIds, "input", "sp_handle"},
    {"SentencepieceOp", CountPieces},
    {"SentencepieceTokenizeOp", ScalarOrOneForEach, "nbest_size", "input"},
    {"SentencepieceTokenizeOp", ScalarOrOneForEach, "alpha", "input"},
    {"SentencepieceTokenizeWithOffsetsOp", ScalarOrOneForEach, "nbest_size", "input"},
    {"SentencepieceTokenizeWithOffsetsOp", ScalarOrOneForEach, "alpha", "input"},
    {"SplitMergeTokenizeWithOffsets", Vector, "labels"},
    {"SplitMergeTokenizeWithOffsets", LabelRows, "row_splits", "input_values"},
    {"SplitMergeTokenizeWithOffsets", WholeCharacters, "input_values"},
    {"TFText>ByteSplitWithOffsets", Vector, "input_values"},
    {"TFText>FastSentencepieceDetokenize", FlatModel, "sp_model"},
    {"TFText>FastSentencepieceDetokenize", Splits, "input_splits", "input_values"},
    {"TFText>FastSentencepieceTokenize", FlatModel, "sp_model"},
    {"TFText>FastWordpieceDetokenize", Vector, "input_values"},
    {"TFText>FastWordpieceDetokenize", Vector, "input_row_splits"},
    {"TFText>FastWordpieceDetokenize", Splits, "input_row_splits", "input_values"},
    {"TFText>FastWordpieceDetokenize", WordpieceIds, "input_values", "input_row_splits"},
    {"TFText>NgramsStringJoin", Ngrams, "input_values", "input_row_splits"},
    {"TFText>WhitespaceTokenizeWithOffsetsV2", Vector, "input_values"},
    {"TFText>WhitespaceTokenizeWithOffsetsV2", NotEmpty, "input_config"},
    {"TokenizerFromLogits", WholeCharacters, "strings"},
    {"UnicodeScriptTokenizeWithOffsets", Splits, "input_splits", "input_values"},
    {"WhitespaceTokenizeWithOffsets", Splits, "input_splits", "input_values"},

    {"Addons>CorrelationCostGrad", CorrelationGradient, "top_diff", "orig_input_a"},
    {"Addons>EmbeddingBag", RowIds, "indices", "params"},
    {"Addons>EmbeddingBagGrad", RowIds, "indices", "params"},
    {"Addons>EmbeddingBagGrad", BagGradient},
    {"Addons>EuclideanDistanceTransform", EmptyImages<4>, "images"},
    {"Addons>ImageConnectedComponents", EmptyImages<3>, "image"},
    {"Addons>Resampler", Resampling},
    {"Addons>ResamplerGrad", ResamplingGradient},
    {"Addons>SkipGramGenerateCandidates", Counts, "start"},
    {"Addons>SkipGramGenerateCandidates", Skips, "max_skips"},
};

}  // namespace guards

std::vector<const Guard*> GuardsOf(std::string_view op) {
  std::vector<const Guard*> found;
  for (const Guard& guard : guards::kAll) {
    if (op == guard.op) found.push_back(&guard);
  }
  return found;
}

bool PassesGuards(Call& call) {
  Request request(call);
  for (const Guard* guard : call.node.op.guards) guard->check(request, *guard);
  return !request.answered;
}

}  // namespace oplink
