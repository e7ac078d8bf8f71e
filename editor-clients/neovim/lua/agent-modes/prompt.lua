--- Pending requests, in a window that cannot take the focus. Neovim's own prompt would steal keys.
local server = require('agent-modes.server')

local M = {}

local WIDTH = 64
local PREVIEW_LINES = 8
local namespace = vim.api.nvim_create_namespace('agent-modes')
local window

local HIGHLIGHTS = { title = 'Title', grants = 'DiagnosticWarn', terms = 'Comment', reason = 'NormalFloat' }
local DIFF_HIGHLIGHTS = { ['+'] = 'Added', ['-'] = 'Removed' }

--- The start of a diff or a command, and how to read the rest.
local function preview_lines(preview)
  local texts, lines = vim.split(preview.text, '\n', { trimempty = true }), {}
  local is_cut = #texts > PREVIEW_LINES
  for _, text in ipairs(vim.list_slice(texts, 1, PREVIEW_LINES)) do
    local start = vim.fn.strcharpart(text, 0, 3 * WIDTH)
    is_cut = is_cut or start ~= text
    local highlight = preview.language == 'diff' and DIFF_HIGHLIGHTS[text:sub(1, 1)]
    table.insert(lines, { '| ' .. start, highlight or 'NormalFloat' })
  end
  if is_cut then
    table.insert(lines, 1, { 'This is only the start. :ModeReview shows it all.', 'DiagnosticWarn' })
  end
  return lines
end

--- The server's lines as { text, highlight }, with the commands that answer under the first.
local function describe(approval, named)
  local lines = vim.tbl_map(function(line)
    return { line.text, HIGHLIGHTS[line.kind] or 'NormalFloat' }
  end, approval.prompt)
  local commands = vim.tbl_map(function(choice)
    return choice.command:gsub('^modes%.(.)', function(first)
      return ':Mode' .. first:upper()
    end) .. (named and ' ' .. approval.id or '')
  end, approval.choices)
  table.insert(lines, 2, { table.concat(commands, ' or '), 'Special' })
  return vim.list_extend(lines, approval.preview and preview_lines(approval.preview) or {})
end

function M.update()
  if window and vim.api.nvim_win_is_valid(window) and not pcall(vim.api.nvim_win_close, window, true) then
    return -- the command-line window is open, and closing it brings us back here
  end
  if #server.approvals == 0 then
    return
  end
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.bo[buffer].bufhidden = 'wipe'
  local row = 0
  for index, approval in ipairs(server.approvals) do
    local lines = describe(approval, #server.approvals > 1)
    for _, line in ipairs(index > 1 and { { '', 'NormalFloat' }, unpack(lines) } or lines) do
      local text = line[1]:gsub('\n', ' ')
      vim.api.nvim_buf_set_lines(buffer, row, -1, false, { text })
      vim.api.nvim_buf_set_extmark(buffer, namespace, row, 0, { end_col = #text, hl_group = line[2] })
      row = row + 1
    end
  end
  window = vim.api.nvim_open_win(buffer, false, {
    relative = 'editor',
    anchor = 'NE',
    row = 0,
    col = vim.o.columns,
    width = math.max(math.min(WIDTH, vim.o.columns - 2), 1),
    height = 1,
    style = 'minimal',
    border = 'rounded',
    title = #server.approvals > 1 and (' %d requests '):format(#server.approvals) or ' agent-modes ',
    focusable = false,
    noautocmd = true,
  })
  vim.wo[window].wrap = true
  vim.wo[window].linebreak = true
  local needed = vim.api.nvim_win_text_height(window, {}).all
  vim.api.nvim_win_set_height(window, math.max(math.min(needed, vim.o.lines - 4), 1))
end

return M
