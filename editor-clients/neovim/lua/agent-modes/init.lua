--- The plugin's public functions; see :help agent-modes.
local server = require('agent-modes.server')
local words = require('agent-modes.words')

local M = {}

--- For 'statusline'. Empty until the server has answered.
function M.status()
  if not server.session then
    return ''
  end
  return words.summary(server.session) .. (#server.approvals > 0 and ' [request waiting]' or '')
end

--- The current Session of the protocol, or nil.
function M.session()
  return server.session
end

local function pick(session, modes)
  local function describe(mode)
    local mark = mode.slug == session.mode.slug and '* ' or '  '
    local missed = mode.slug == session.missedRequest and ' [an agent asked for this]' or ''
    local about = mode.description and ': ' .. words.plain(mode.description) or ''
    return ('%s%s (%s, %s)%s%s'):format(mark, words.plain(mode.name), mode.slug, mode.source, missed, about)
  end
  local options = { prompt = 'Mode: ' .. words.summary(session), format_item = describe }
  vim.ui.select(modes, options, function(mode)
    if mode then
      M.switch(mode.slug)
    end
  end)
end

--- Without a slug, opens a picker.
function M.switch(slug)
  if slug then
    return server.request('modes/switch', { mode = slug }, function(session)
      vim.notify('Mode: ' .. words.summary(session))
    end)
  end
  server.request('modes/current', nil, function(session)
    server.request('modes/list', nil, function(list)
      pick(session, list.modes)
    end)
  end)
end

local REACTION_MS = 3000

--- Whether a command that is being typed may be meant for a request that has just gone.
local function has_taken_a_place(approval)
  return approval.shown_at < server.withdrawn_at + REACTION_MS and vim.uv.now() < approval.shown_at + REACTION_MS
end

--- `name` is that of the server's command, which tells the user if an answer comes too late.
local function answer(id, name)
  local pending, approve = server.approvals, name ~= 'modes.reject'
  if approve and not id and #pending == 1 and has_taken_a_place(pending[1]) then
    return vim.notify('That is a new request. Read it, then approve again.', vim.log.levels.WARN)
  end
  if id or #pending == 1 then
    return server.request('workspace/executeCommand', { command = name, arguments = { id or pending[1].id } })
  end
  if #pending == 0 then
    return vim.notify('No request is waiting.')
  end
  local function describe(approval)
    return approval.prompt[1].text
  end
  local options = { prompt = approve and 'Approve which?' or 'Reject which?', format_item = describe }
  vim.ui.select(vim.list_slice(pending), options, function(approval)
    if approval then
      answer(approval.id, name)
    end
  end)
end

function M.approve(id)
  answer(id, 'modes.approve')
end

function M.approve_only(id)
  answer(id, 'modes.approveOnly')
end

function M.approve_always(id)
  answer(id, 'modes.approveAlways')
end

function M.reject(id)
  answer(id, 'modes.reject')
end

return M
