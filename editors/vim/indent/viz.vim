if exists('b:did_indent')
    finish
endif
let b:did_indent = 1

" As C, with continued lines under their bracket, and with no labels, since a colon is an operator.
setlocal cindent cinoptions=(0,L0 cinkeys-=: cinwords=if,else,while,foreach
let b:undo_indent = 'setlocal cindent< cinoptions< cinkeys< cinwords<'
