
c
NormalizeUTF8/inputConst*
dtype0*8
value/B-B🯱Ꟁ𐞁B𑤸 𑏅𑏂᫃́
P
NormalizeUTF8NormalizeUTF8NormalizeUTF8/input*
normalization_formNFC
e
NormalizeUTF8_1/inputConst*
dtype0*8
value/B-B🯱Ꟁ𐞁B𑤸 𑏅𑏂᫃́
T
NormalizeUTF8_1NormalizeUTF8NormalizeUTF8_1/input*
normalization_formNFD
e
NormalizeUTF8_2/inputConst*
dtype0*8
value/B-B🯱Ꟁ𐞁B𑤸 𑏅𑏂᫃́
U
NormalizeUTF8_2NormalizeUTF8NormalizeUTF8_2/input*
normalization_formNFKC
e
NormalizeUTF8_3/inputConst*
dtype0*8
value/B-B🯱Ꟁ𐞁B𑤸 𑏅𑏂᫃́
U
NormalizeUTF8_3NormalizeUTF8NormalizeUTF8_3/input*
normalization_formNFKD
b
CaseFoldUTF8/inputConst*
dtype0*8
value/B-B🯱Ꟁ𐞁B𑤸 𑏅𑏂᫃́
0
CaseFoldUTF8CaseFoldUTF8CaseFoldUTF8/input
(
out0IdentityNormalizeUTF8*
T0
*
out1IdentityNormalizeUTF8_1*
T0
*
out2IdentityNormalizeUTF8_2*
T0
*
out3IdentityNormalizeUTF8_3*
T0
'
out4IdentityCaseFoldUTF8*
T0"�