
X
 TFText>Utf8Binarize/input_tokensConst*
dtype0* 
valueBBÃ©æ±BðŸ™‚
Ž
TFText>Utf8BinarizeTFText>Utf8Binarize TFText>Utf8Binarize/input_tokens*
bits_per_char*
replacement_charýÿ*
word_length
.
out0IdentityTFText>Utf8Binarize*
T0"æ