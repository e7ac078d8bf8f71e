--- What agents did and were denied, as a quickfix list.
local server = require('agent-modes.server')
local ui = require('agent-modes.ui')

local M = {}

local SHOWN = 100

local function latest_first(kinds, use)
  local params = { document = vim.NIL, limit = SHOWN, kinds = kinds, hideReading = true }
  server.request('modes/log', params, function(result)
    use(vim.iter(result.events):rev():totable())
  end)
end

--- A denial leads to the limit in its file.
local function entry(event)
  local item = { text = event.text, user_data = { agent_modes_event = event } }
  if event.kind == 'denial' then
    item.type = 'E'
    item.text = ('%s (%s) %s'):format(event.summary, event.who, event.reason or '')
  end
  if event.limit then
    item.filename, item.lnum = vim.uri_to_fname(event.limit.uri), event.limit.line + 1
    item.module = vim.fs.basename(item.filename)
  end
  return item
end

local function show(events)
  if #events == 0 then
    return vim.notify('No agent has done anything here yet.')
  end
  local title = 'Denials, then the rest. :ModeAllow lets the call under the cursor pass'
  vim.fn.setqflist({}, ' ', { title = title, items = vim.tbl_map(entry, events) })
  vim.cmd('botright copen')
end

function M.open()
  latest_first({ 'denial', 'breach', 'discard' }, function(first)
    latest_first({ 'call', 'outcome', 'exception', 'revoked', 'switch', 'widened', 'undo' }, function(rest)
      show(vim.list_extend(first, rest))
    end)
  end)
end

local function under_cursor()
  local item = vim.fn.win_gettype() == 'quickfix' and vim.fn.getqflist()[vim.fn.line('.')]
  return item and type(item.user_data) == 'table' and item.user_data.agent_modes_event
end

local LIVES = {
  { title = 'Allow once', params = {} },
  { title = 'Allow for an hour', params = { seconds = 3600 } },
  { title = 'Always allow...', params = { always = true } },
}

local function request_allow(event, params, use)
  server.request('modes/allow', server.within(event, vim.tbl_extend('keep', { id = event.id }, params)), use)
end

local function tell(result)
  vim.notify(result.message)
end

local function allow_always(event)
  request_allow(event, { always = true, dryRun = true }, function(shown)
    ui.choose_beside(shown.preview, shown.message, { { title = 'Make this change' } }, function()
      request_allow(event, { always = true, basis = shown.basis }, tell)
    end)
  end)
end

local function allow(event)
  request_allow(event, { dryRun = true }, function(shown)
    ui.choose_beside(shown.preview, shown.message, LIVES, function(life)
      if life.params.always then
        return allow_always(event)
      end
      request_allow(event, life.params, tell)
    end)
  end)
end

function M.revoke()
  server.request('modes/grants', { document = vim.NIL }, function(result)
    local function describe(grant)
      return grant.text
    end
    local options = { prompt = 'Revoke which?', describe = describe, if_empty = 'Nothing is allowed beyond the modes.' }
    ui.pick(result.grants, options, function(grant)
      server.request('modes/revoke', server.within(grant, { id = grant.id }), tell)
    end)
  end)
end

--- Allows the call under the cursor, or else one that the user picks.
function M.allow()
  local pointed = under_cursor()
  if pointed then
    return allow(pointed)
  end
  latest_first({ 'denial' }, function(denials)
    local open = vim.tbl_filter(function(event)
      return event.canAllowOnce
    end, denials)
    local function describe(event)
      return ('%s (%s)'):format(event.summary, event.who)
    end
    ui.pick(open, { prompt = 'Allow which?', describe = describe, if_empty = 'No denial can be allowed.' }, allow)
  end)
end

return M
