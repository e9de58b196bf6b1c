" Add to your vimrc, and run :Buildgen at the root of the workspace. Open BUILD files are reloaded,
" edits and findings go to the quickfix list, and the watcher ends with Vim.
set autoread

function! s:OnBuildgen(channel, line) abort
  if a:line ==# 'buildgen: watching for changes'
    checktime
  elseif a:line =~# '^\S.\{-}:\d\+: ' && a:line !~# '^buildgen: '
    call setqflist([], 'a', {'lines': [a:line], 'efm': '%f:%l: %m'})
  elseif a:line =~# '^buildgen: ' && a:line !=# 'buildgen: syncing'
    echomsg a:line
  endif
endfunction

command! Buildgen let g:buildgen = job_start(['buildgen', 'sync', '--watch'],
      \ {'in_io': 'null', 'err_io': 'out', 'out_cb': function('s:OnBuildgen')})
