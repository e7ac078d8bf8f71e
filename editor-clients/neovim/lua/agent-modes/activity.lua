--- What agents did and were denied, as a quickfix list.
local server = require('agent-modes.server')
local ui = require('agent-modes.ui')

local M = {}

local SHOWN = 100

local function latest_first(kinds, use)
  server.request('modes/log', { document = vim.NIL, limit = SHOWN, kinds = kinds }, function(result)
    use(vim.iter(result.events):rev():totable())
  end)
end

--- A denial leads to the limit in its file.
local function entry(event)
  local item = { text = event.text, user_data = { agent_modes_event = event } }
  if event.kind == 'denial' then
    item.type = 'E'
    item.text = ('%s (%s) %s'):format(event.summary, event.agentName, event.reason or '')
  end
  if event.limit then
    item.filename, item.lnum = vim.uri_to_fname(event.limit.uri), event.limit.line + 1
    item.module = vim.fs.basename(item.filename)
  end
  return item
end

function M.open()
  latest_first({ 'denial', 'call', 'exception', 'switch', 'widened', 'breach', 'discard', 'undo' }, function(events)
    if #events == 0 then
      return vim.notify('No agent has done anything here yet.')
    end
    local title = 'Agents, the latest first. :ModeAllow lets the call under the cursor pass once'
    vim.fn.setqflist({}, ' ', { title = title, items = vim.tbl_map(entry, events) })
    vim.cmd('botright copen')
  end)
end

local function under_cursor()
  local item = vim.fn.win_gettype() == 'quickfix' and vim.fn.getqflist()[vim.fn.line('.')]
  return item and type(item.user_data) == 'table' and item.user_data.agent_modes_event
end

local function allow(event)
  server.request('modes/allowOnce', server.within(event, { id = event.id }), function(result)
    vim.notify(result.message)
  end)
end

--- Lets the call under the cursor pass once, or else one that the user picks.
function M.allow_once()
  local pointed = under_cursor()
  if pointed then
    return allow(pointed)
  end
  latest_first({ 'denial' }, function(denials)
    local open = vim.tbl_filter(function(event)
      return event.canAllowOnce
    end, denials)
    local function describe(event)
      return ('%s (%s)'):format(event.summary, event.agentName)
    end
    ui.pick(open, { prompt = 'Allow which once?', describe = describe, if_empty = 'No denial can be allowed.' }, allow)
  end)
end

return M
