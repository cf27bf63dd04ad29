
e
Addons>Gelu/featuresConst*
dtype0*9
value0B." ¨~>}Ώy$@όχ!@Ώ?Θ£gΏνν?¦"@
L
Addons>GeluAddons>GeluAddons>Gelu/features*
T0*
approximate(
e
Addons>Mish/featuresConst*
dtype0*9
value0B." ¨~>}Ώy$@όχ!@Ώ?Θ£gΏνν?¦"@
9
Addons>MishAddons>MishAddons>Mish/features*
T0
f
Addons>Lisht/featuresConst*
dtype0*9
value0B." ¨~>}Ώy$@όχ!@Ώ?Θ£gΏνν?¦"@
<
Addons>LishtAddons>LishtAddons>Lisht/features*
T0
&
out0IdentityAddons>Gelu*
T0
&
out1IdentityAddons>Mish*
T0
'
out2IdentityAddons>Lisht*
T0"Έ