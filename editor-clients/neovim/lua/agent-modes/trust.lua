--- Trusting a project's modes, and accepting the loss of its limits.
local server = require('agent-modes.server')
local ui = require('agent-modes.ui')

local M = {}

local function describe(mode)
  return ('%s, %s: %s'):format(mode.title, mode.standing, mode.text)
end

--- Shows what each mode would gain, and trusts that only if it is unchanged by the time of the answer.
local function give(session)
  server.request('modes/previewTrust', server.within(session), function(preview)
    if #preview.modes == 0 then
      return vim.notify('This project has no modes of its own.')
    end
    local text = table.concat(vim.tbl_map(describe, preview.modes), '\n')
    ui.confirm(text, "Trust this project's modes?", 'Trust', function()
      server.request('modes/trust', server.within(session, { trusted = true, basis = preview.basis }), function()
        vim.notify("This project's modes are trusted, until their permissions grow.")
      end)
    end)
  end)
end

function M.give()
  server.request('modes/current', nil, give)
end

function M.revoke()
  server.request('modes/trust', { trusted = false }, function()
    vim.notify("None of this project's modes is trusted now.")
  end)
end

function M.accept()
  server.request('modes/accept', nil, function(result)
    vim.notify(result.message)
  end)
end

return M
