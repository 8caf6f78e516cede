" Highlighting for Viz and Diderot. Of two matches that start together, the later wins.
if exists('b:current_syntax')
    finish
endif
scriptencoding utf-8

syntax iskeyword @,48-57,_,39

syntax keyword vizConditional if else where
syntax keyword vizRepeat foreach in while
syntax keyword vizStatement break continue return stabilize die new
syntax keyword vizStatement initialize update main initially create_array create_collection
syntax keyword vizInclude import
syntax keyword vizStorageClass const input output function strand struct
syntax keyword vizType auto bool int long real string tensor vec2 vec3 vec4 mat2 mat3 mat4 image mesh kernel field
syntax keyword vizConstant true false inf nan pi π zeros identity
syntax keyword vizConstant tent ctmr bspln3 bspln5 c4hexic c1tent c2tent c2ctmr
syntax keyword vizFunction print load_image load_sequence
syntax keyword vizTodo contained TODO FIXME

syntax match vizFunction "\<\k\+\ze("
syntax match vizStatement "\<\%(start\|global\)\ze\s*\%({\|/[/*]\|$\)"
syntax match vizNumber "\<\d\+\%(\.\d\+\)\=\%([eE][-+]\=\d\+\)\="
syntax match vizConstant "∞"
syntax match vizOperator "[∇⊛⊗×•⋅∘]\|\.\.\|[-+*/%^@:!<>=&|#]"
syntax match vizPreProc "#version\s*[0-9.]*"

syntax match vizError contained "\\."
syntax match vizSpecialChar contained +\\\%([ntrabfv\\"]\|\d\{3}\)+
syntax region vizString start=+"+ end=+"\|$+ contains=vizError,vizSpecialChar
syntax region vizComment start="//" end="$" contains=vizTodo,@Spell
syntax region vizComment start="/\*" end="\*/" contains=vizTodo,@Spell
syntax sync fromstart

for s:group in ['Conditional', 'Repeat', 'Statement', 'Include', 'StorageClass', 'Type', 'Constant', 'Function', 'Todo',
        \ 'Number', 'Operator', 'PreProc', 'Error', 'SpecialChar', 'String', 'Comment']
    execute 'highlight default link viz' . s:group s:group
endfor

let b:current_syntax = 'viz'
