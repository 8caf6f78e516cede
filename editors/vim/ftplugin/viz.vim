if exists('b:did_ftplugin')
    finish
endif
let b:did_ftplugin = 1

setlocal comments=s1:/*,mb:*,ex:*/,:// commentstring=//\ %s suffixesadd=.viz
compiler vizc
let b:undo_ftplugin = 'setlocal comments< commentstring< suffixesadd< makeprg< errorformat<'

" The two operators that Vim has no digraph for: the outer product, and convolution.
digraphs (x 8855 (* 8859
