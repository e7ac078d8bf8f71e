--- Tells the server which files have unsaved changes, so that no undo goes under them, and of each save.
local server = require('agent-modes.server')

local M = {}

local function report(buffer, state)
  if server.session and vim.bo[buffer].buftype == '' and vim.api.nvim_buf_get_name(buffer) ~= '' then
    server.request('modes/noteBuffer', { uri = vim.uri_from_bufnr(buffer), state = state, document = vim.NIL })
  end
end

function M.watch(group)
  local function on(event, callback, pattern)
    vim.api.nvim_create_autocmd(event, { group = group, pattern = pattern, callback = callback })
  end
  on({ 'BufModifiedSet', 'BufReadPost', 'BufLeave' }, function(event)
    report(event.buf, vim.bo[event.buf].modified and 'unsaved' or 'clean')
  end)
  on('BufWritePost', function(event)
    report(event.buf, vim.bo[event.buf].modified and 'unsaved' or 'saved')
  end)
  on('BufUnload', function(event)
    report(event.buf, 'clean')
  end)
  local is_connected = false
  on('User', function()
    if server.session and not is_connected then -- a new server knows of none
      for _, found in ipairs(vim.fn.getbufinfo({ bufmodified = 1 })) do
        report(found.bufnr, 'unsaved')
      end
    end
    is_connected = server.session ~= nil
  end, 'AgentModesChanged')
end

return M
