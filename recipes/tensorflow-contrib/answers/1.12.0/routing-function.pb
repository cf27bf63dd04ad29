
k
RoutingFunction/input_dataConst*
dtype0*9
value0B." à¨D=ü};¾L[?PõW?ª»>0mš¾<=Á>ŞX?
Â
RoutingFunction/tree_parametersConst*
dtype0*Š
value€B~"p´F?Äü‘>¨Ç>x›¿è6ß>üğò> ¾XÿB?@ÁH>L÷¿>ôy?X ó>$Z?loó¾°ı=ø.-?€¢<d?ˆ¤¿ùÖ>Ğ³1¿ÀÜÃ½Œı€>â}? û½ª"<?0¸¾ÈÆP¾
d
RoutingFunction/tree_biasesConst*
dtype0*1
value(B&"È?}K¿ä¼¾ø·>p_>\²? +=

RoutingFunctionRoutingFunctionRoutingFunction/input_dataRoutingFunction/tree_parametersRoutingFunction/tree_biases*
	max_nodes
*
out0IdentityRoutingFunction*
T0"