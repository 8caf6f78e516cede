autocmd BufRead,BufNewFile *.viz,*.diderot,*.ddro setfiletype viz
