" :make checks the file, and lists vizc's messages.
if exists('current_compiler')
    finish
endif
let current_compiler = 'vizc'

CompilerSet makeprg=vizc\ --check\ %:S
CompilerSet errorformat=%-G%*[\ 0-9]\|%.%#,%f:%l:%c:\ %trror:\ %m,%f:%l:%c:\ %tote:\ %m

" vizc's columns count characters, and Vim's count bytes.
function! s:InBytes(messages) abort
    for message in filter(copy(a:messages), 'v:val.valid')
        let line = get(readfile(bufname(message.bufnr), '', message.lnum), message.lnum - 1, '')
        let message.col = byteidxcomp(line . ' ', message.col - 1) + 1
    endfor
    return a:messages
endfunction

augroup vizc_columns
    autocmd!
    autocmd QuickFixCmdPost make if &makeprg =~# '^\S*vizc ' | call setqflist(s:InBytes(getqflist()), 'r') | endif
    autocmd QuickFixCmdPost lmake if &makeprg =~# '^\S*vizc ' | call setloclist(0, s:InBytes(getloclist(0)), 'r') | endif
augroup END
