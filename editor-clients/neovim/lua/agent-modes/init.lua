--- The plugin's public functions; see :help agent-modes.
local requests = require('agent-modes.requests')
local server = require('agent-modes.server')
local ui = require('agent-modes.ui')
local words = require('agent-modes.words')

local M = {
  approve = requests.approve,
  reject = requests.reject,
}

--- For 'statusline'. Empty until the server has answered.
function M.status()
  if not server.session then
    return ''
  end
  local summary, waiting = words.summary(server.session), #server.approvals
  if waiting == 0 then
    return summary
  end
  return summary .. (waiting == 1 and ' [request waiting]' or (' [%d requests waiting]'):format(waiting))
end

--- The current Session of the protocol, or nil.
function M.session()
  return server.session
end

--- Without a slug, opens a picker. With `options.all`, agents that have a mode of their own switch too.
function M.switch(slug, options)
  if slug then
    local params = options and options.all and { mode = slug, all = true, document = vim.NIL } or { mode = slug }
    return server.request('modes/switch', params, function(session)
      vim.notify('Mode: ' .. words.summary(session))
    end)
  end
  server.request('modes/current', nil, function(session)
    server.request('modes/list', { all = true }, function(list)
      local prompt = 'Mode: ' .. words.summary(session)
      local marks = { prompt = prompt, current = session.mode.slug, missed = session.missedRequest }
      ui.pick_mode(list.modes, marks, function(mode)
        M.switch(mode.slug, options)
      end)
    end)
  end)
end

return M
