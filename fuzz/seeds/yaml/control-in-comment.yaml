a: b
 # c
