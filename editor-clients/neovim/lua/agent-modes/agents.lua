--- The agents at work, and a mode for one of them.
local server = require('agent-modes.server')
local ui = require('agent-modes.ui')

local M = {}

local function describe(agent)
  if agent.parent then
    return ('  %s: %s (%s)'):format(agent.modeTitle, agent.type or 'subagent', agent.status)
  end
  local who = vim.trim(agent.name .. ' ' .. agent.place)
  local mode = agent.hasOwnMode and agent.modeTitle .. ' (own)' or agent.modeTitle
  return ('%s: %s (%s, %s)'):format(mode, agent.title or 'no prompt yet', who, agent.status)
end

local function switch(agent)
  if agent.parent then
    return vim.notify("A subagent keeps the limits that it was started with. Change its parent's mode.")
  end
  server.request('modes/list', server.within(agent), function(list)
    local options = { prompt = ('Mode for %s alone:'):format(agent.name), current = agent.mode }
    ui.pick_mode(list.modes, options, function(mode)
      server.request('modes/switch', server.within(agent, { mode = mode.slug, agent = agent.id }), function()
        vim.notify(('%s is now in %s.'):format(agent.name, mode.slug))
      end)
    end)
  end)
end

function M.pick()
  server.request('modes/agents', { document = vim.NIL }, function(result)
    local if_empty = 'No agent has worked here today. To connect yours, run agent-modes install --all.'
    ui.pick(result.agents, { prompt = "Change which agent's mode?", describe = describe, if_empty = if_empty }, switch)
  end)
end

function M.rejoin()
  server.request('modes/agents', { document = vim.NIL }, function(result)
    local apart = vim.tbl_filter(function(agent)
      return agent.hasOwnMode
    end, result.agents)
    local options = { prompt = 'Which agent rejoins?', describe = describe, if_empty = 'No agent has its own mode.' }
    ui.pick(apart, options, function(agent)
      server.request('modes/rejoin', server.within(agent, { agent = agent.id }), function(session)
        vim.notify(('%s is now in %s.'):format(agent.name, session.mode.slug))
      end)
    end)
  end)
end

return M
