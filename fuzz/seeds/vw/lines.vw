1 2 0.5 'tag |a:2 x y:-1.5 |b c:red :3 7
-1 id| z
|a x
