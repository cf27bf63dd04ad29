
|
SentenceFragmentsV2/docConst*
dtype0*M
valueDBBB!Grüße! Wie geht es? (Gut.) 🙂B東京です。 Fine.
C
SentenceFragmentsV2SentenceFragmentsV2SentenceFragmentsV2/doc
.
out0IdentitySentenceFragmentsV2*
T0	
0
out1IdentitySentenceFragmentsV2:1*
T0	
0
out2IdentitySentenceFragmentsV2:2*
T0	
0
out3IdentitySentenceFragmentsV2:3*
T0	
0
out4IdentitySentenceFragmentsV2:4*
T0	"�