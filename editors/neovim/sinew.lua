-- For Neovim 0.11 or later: copy this to ~/.config/nvim/plugin/. `sinew` must be on PATH.
vim.lsp.config('sinew', {
  cmd = { 'sinew', 'lsp' },
  filetypes = { 'bicep', 'bicep-params', 'json', 'terraform' },
  root_markers = { 'sinew.toml', '.git' },
})
vim.lsp.enable('sinew')
