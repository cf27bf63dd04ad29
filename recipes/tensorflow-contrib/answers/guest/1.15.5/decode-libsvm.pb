
U
DecodeLibsvm/inputConst*
dtype0*+
value"B B1 1:3.5 4:-0.25B2 0:7
d
DecodeLibsvmDecodeLibsvmDecodeLibsvm/input*
dtype0*
label_dtype0	*
num_features
'
out0IdentityDecodeLibsvm*
T0	
)
out1IdentityDecodeLibsvm:1*
T0	
)
out2IdentityDecodeLibsvm:2*
T0
)
out3IdentityDecodeLibsvm:3*
T0	"†