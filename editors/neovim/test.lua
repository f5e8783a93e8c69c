-- Tries sinew.lua, and the `sinew` on PATH, as a user of Neovim would:
--   nvim --headless --clean -l editors/neovim/test.lua

local TIMEOUT_MS = 20000
local here = vim.fs.dirname(vim.fs.abspath(arg[0]))
local example = vim.fn.readfile(here .. '/../../examples/lost-subnet/main.bicep')
local scratch = vim.fn.tempname()

local function wait_for(what, condition)
  assert(vim.wait(TIMEOUT_MS, condition, 20), 'waited in vain for ' .. what)
end

local function assert_equal(actual, expected)
  local message = ('expected %s, got %s'):format(vim.inspect(expected), vim.inspect(actual))
  assert(vim.deep_equal(actual, expected), message)
end

local function assert_contains(text, part)
  assert(text:find(part, 1, true), ('%q lacks %q'):format(text, part))
end

local function client()
  return vim.lsp.get_clients({ name = 'sinew', bufnr = 0 })[1]
end

local function open(name, lines)
  local path = vim.fs.joinpath(scratch, 'project', name)
  vim.fn.mkdir(vim.fs.dirname(path), 'p')
  vim.fn.writefile(lines, path)
  vim.cmd.edit(vim.fn.fnameescape(path))
  wait_for('the server to attach', client)
end

local function buffer_lines()
  return vim.api.nvim_buf_get_lines(0, 0, -1, true)
end

local function diagnostic(code)
  local function find()
    return vim.iter(vim.diagnostic.get(0)):find(function(found)
      return found.code == code
    end)
  end
  wait_for(code, find)
  return find()
end

-- Lines count from 1 and columns, in bytes, from 0.
local function ask_at(method, line, column)
  local position = {
    line = line - 1,
    character = vim.str_utfindex(buffer_lines()[line], client().offset_encoding, column),
  }
  local params = { textDocument = vim.lsp.util.make_text_document_params(0), position = position }
  -- Given the buffer by its number, Neovim first sends the edits that it has held back.
  local buffer = vim.api.nvim_get_current_buf()
  local answer = assert(client():request_sync(method, params, TIMEOUT_MS, buffer))
  return assert(answer.result, method .. ' gave nothing: ' .. vim.inspect(answer.err))
end

local tests = {}

local function test(name, run)
  table.insert(tests, { name = name, run = run })
end

test('a finding points at its cause', function()
  open('finding/main.bicep', example)
  local found = diagnostic('child-deleted')
  assert_equal({ found.source, found.severity }, { 'sinew', vim.diagnostic.severity.ERROR })
  assert_equal({ found.lnum + 1, found.col }, { 10, 4 })
  assert_contains(found.message, "the second deployment tries to delete subnet 'data'")
end)

test('hover shows the rehearsed value', function()
  open('hover/main.bicep', example)
  diagnostic('child-deleted')
  local hover = ask_at('textDocument/hover', 7, #'  location: loc')
  local lines = vim.lsp.util.convert_input_to_markdown_lines(hover.contents)
  assert_contains(table.concat(lines, '\n'), "'eastus'")
end)

test('completion offers the properties of a resource', function()
  open('completion/main.bicep', example)
  local typed = 'output network string = vnet.'
  vim.api.nvim_buf_set_lines(0, -1, -1, true, { typed })
  local result = ask_at('textDocument/completion', #example + 1, #typed)
  local labels = vim.tbl_map(function(item)
    return item.label
  end, result.items or result)
  assert(vim.list_contains(labels, 'id'), 'no id among ' .. vim.inspect(labels))
end)

test('formatting lays out Bicep', function()
  open('format/main.bicep', { "param   face string='😀'", 'output o string=face' })
  vim.lsp.buf.format({ timeout_ms = TIMEOUT_MS })
  assert_equal(buffer_lines(), { "param face string = '😀'", 'output o string = face' })
end)

test('formatting leaves JSON alone', function()
  open('format/data.json', { '{"a":   1}' })
  vim.lsp.buf.format({ timeout_ms = TIMEOUT_MS })
  assert_equal(buffer_lines(), { '{"a":   1}' })
end)

test('positions hold after an emoji, both ways', function()
  local before = "output o array = ['😀', "
  open('emoji/main.bicep', { "var known = 'a'", before .. 'known]' })
  vim.api.nvim_buf_set_text(0, 1, #before, 1, #before, { 'un' })
  local found = diagnostic('BCP057')
  assert_equal({ found.lnum, found.col, found.end_col }, { 1, #before, #before + #'unknown' })
  assert_contains(found.message, 'unknown')
end)

test('the quick fix repairs the finding', function()
  open('repair/main.bicep', example)
  local found = diagnostic('child-deleted')
  vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return action.isPreferred and vim.startswith(action.title, 'Repair:')
    end,
  })
  wait_for('the repair', function()
    return vim.bo.modified
  end)
  assert_contains(table.concat(buffer_lines(), '\n'), "subnets@2024-05-01' existing = {")
  wait_for('the finding to go', function()
    return #vim.diagnostic.get(0) == 0
  end)
end)

-- The server offers Azure's schemas. Nobody is here to answer, so the offer is declined.
vim.lsp.handlers['window/showMessageRequest'] = function()
  return vim.NIL
end
vim.env.SINEW_CACHE_DIR = vim.fs.joinpath(scratch, 'cache')
vim.o.swapfile = false
vim.fn.mkdir(vim.fs.joinpath(scratch, 'project', '.git'), 'p')
dofile(here .. '/sinew.lua')

local failed = 0
for _, case in ipairs(tests) do
  local passed, reason = pcall(case.run)
  failed = failed + (passed and 0 or 1)
  io.write(passed and 'ok' or 'FAILED', ': ', case.name, passed and '' or '\n  ' .. reason, '\n')
end
io.write(('%d passed, %d failed\n'):format(#tests - failed, failed))
vim.cmd(failed == 0 and 'qall!' or 'cquit')
