
{
Addons>ParseTime/time_stringConst*
dtype0*G
value>B<B2019-05-17T23:56:09.05ZB1999-12-31T12:00:00+09:00
‰
Addons>ParseTimeAddons>ParseTimeAddons>ParseTime/time_string*
output_unitMILLISECOND*'
time_format%Y-%m-%dT%H:%M:%E*S%Ez
+
out0IdentityAddons>ParseTime*
T0	"ó
