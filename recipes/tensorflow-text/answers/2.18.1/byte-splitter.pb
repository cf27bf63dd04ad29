
c
(TFText>ByteSplitWithOffsets/input_valuesConst*
dtype0*#
valueBBCaféB東🙂
d
TFText>ByteSplitWithOffsetsTFText>ByteSplitWithOffsets(TFText>ByteSplitWithOffsets/input_values
6
out0IdentityTFText>ByteSplitWithOffsets*
T0
8
out1IdentityTFText>ByteSplitWithOffsets:1*
T0	
8
out2IdentityTFText>ByteSplitWithOffsets:2*
T0
8
out3IdentityTFText>ByteSplitWithOffsets:3*
T0"�