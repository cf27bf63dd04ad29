
z
ConstConst*
dtype0*]
valueTBRBGrüße aus dem CaféB東京の天気 is fine 🙂Bﬁn ① ｶﾞ Å
#
CaseFoldUTF8CaseFoldUTF8Const
C
NormalizeUTF8NormalizeUTF8Const*
normalization_formNFKC
D
NormalizeUTF8_1NormalizeUTF8Const*
normalization_formNFD
'
out0IdentityCaseFoldUTF8*
T0
(
out1IdentityNormalizeUTF8*
T0
*
out2IdentityNormalizeUTF8_1*
T0"�