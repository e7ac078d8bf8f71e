--- Pending requests, in a window that cannot take the focus. Neovim's own prompt would steal keys.
local server = require('agent-modes.server')

local M = {}

local WIDTH = 64
local namespace = vim.api.nvim_create_namespace('agent-modes')
local window

--- An ISO 8601 time in UTC, on the local clock.
local function local_time(iso)
  local hour, minute, second = iso:match('T(%d+):(%d+):(%d+)')
  local now = os.time()
  local ahead = (hour * 3600 + minute * 60 + second - now + 43200) % 86400 - 43200
  return os.date('%H:%M:%S', now + ahead)
end

--- Lines as { text, highlight }. The agent's words come last, so that they cannot pose as ours.
local function describe(approval, named)
  local id = named and ' ' .. approval.id or ''
  local grants = #approval.grants > 0 and table.concat(approval.grants, '; ') or 'nothing'
  local is_switch = approval.kind == 'switch'
  local lines = {
    { approval.asker .. ' asks: ' .. approval.title, 'Title' },
    { (':ModeApprove%s or :ModeReject%s by %s'):format(id, id, local_time(approval.expiresAt)), 'Special' },
    { (is_switch and 'Newly granted: ' or 'Call: ') .. grants, 'DiagnosticWarn' },
  }
  if is_switch then
    table.insert(lines, { ('Applies to every agent in session %q.'):format(approval.session), 'Comment' })
  end
  if approval.reason ~= '' then
    table.insert(lines, { 'Reason: ' .. approval.reason, 'NormalFloat' })
  end
  return lines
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
    title = ' agent-modes ',
    focusable = false,
    noautocmd = true,
  })
  vim.wo[window].wrap = true
  vim.wo[window].linebreak = true
  local needed = vim.api.nvim_win_text_height(window, {}).all
  vim.api.nvim_win_set_height(window, math.max(math.min(needed, vim.o.lines - 4), 1))
end

return M
