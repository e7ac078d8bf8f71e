--- What agents have changed, and taking it back.
local server = require('agent-modes.server')
local ui = require('agent-modes.ui')

local M = {}

local function everywhere(params)
  return vim.tbl_extend('error', params or {}, { document = vim.NIL })
end

local function undo(params)
  server.request('modes/undo', everywhere(params), function(result)
    vim.cmd.checktime()
    vim.notify(result.message)
  end)
end

--- Calls `use` with the changes, the agents that have some, and the warnings.
local function load(use)
  server.request('modes/agents', everywhere(), function(listed)
    server.request('modes/changes', everywhere(), function(result)
      local names = {}
      for _, agent in ipairs(listed.agents) do
        names[agent.id] = agent.name .. ' ' .. agent.id:sub(-8)
      end
      for _, change in ipairs(result.changes) do
        change.by = names[change.agent] or change.agent:sub(-8)
      end
      local agents = vim.tbl_filter(function(agent)
        return agent.changedFiles > 0
      end, listed.agents)
      use(vim.iter(result.changes):rev():totable(), agents, result.warnings)
    end)
  end)
end

local function describe(change)
  local notes = (change.breach and ', breach' or '') .. (change.sure and '' or ', not sure')
  return ('%s %s (%s, turn %d%s)'):format(change.change, vim.fn.strtrans(change.path), change.by, change.turn, notes)
end

local function show(change)
  local params = { agent = change.agent, turn = change.turn, path = change.uri }
  server.request('modes/changes/file', everywhere(params), function(versions)
    local buffers = ui.compare(versions.before, versions.after, vim.filetype.match({ filename = change.path }))
    for _, buffer in ipairs(buffers) do
      vim.b[buffer].agent_modes_change = change
    end
  end)
end

function M.pick()
  load(function(changes)
    local if_empty = 'No change by an agent is on record here.'
    ui.pick(changes, { prompt = 'Show which change?', describe = describe, if_empty = if_empty }, show)
  end)
end

local function choices(agents, warnings)
  local found = {}
  for _, warning in ipairs(warnings) do
    table.insert(found, { title = 'Warning: ' .. warning.text, params = { warning = warning.id } })
  end
  for _, agent in ipairs(agents) do
    local who = ('%s (%s)'):format(agent.name, agent.title or agent.id:sub(-8))
    table.insert(found, { title = 'The latest turn of ' .. who, params = { agent = agent.id } })
    table.insert(found, { title = 'All the work of ' .. who, params = { agent = agent.id, all = true } })
  end
  return found
end

--- Undoes the change that the current window shows, or else one that the user picks.
function M.undo()
  local shown = vim.b.agent_modes_change
  if shown then
    return undo({ agent = shown.agent, turn = shown.turn, paths = { shown.uri } })
  end
  load(function(_, agents, warnings)
    local options = { prompt = 'Undo what?', if_empty = 'No change by an agent is on record here.' }
    options.describe = function(choice)
      return choice.title
    end
    ui.pick(choices(agents, warnings), options, function(choice)
      undo(choice.params)
    end)
  end)
end

function M.redo()
  undo({ redo = true })
end

function M.keep()
  server.request('modes/keep', everywhere(), function(result)
    vim.notify(result.message)
  end)
end

return M
