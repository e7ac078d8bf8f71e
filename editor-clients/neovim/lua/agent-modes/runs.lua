--- Background runs.
local server = require('agent-modes.server')

local M = {}

function M.start(prompt)
  server.request('modes/runs/start', { prompt = prompt }, function(result)
    vim.notify('Started run ' .. result.runs[1].name)
  end)
end

--- Picks a run, and follows it in a terminal.
function M.follow()
  server.request('modes/runs/list', nil, function(result)
    if #result.runs == 0 then
      return vim.notify('There is no run.')
    end
    local function describe(run)
      return ('%s (%s, %s)'):format(run.name, run.id, run.status)
    end
    vim.ui.select(result.runs, { prompt = 'Follow which run?', format_item = describe }, function(run)
      if run then
        local program = vim.lsp.config[server.NAME].cmd[1]
        vim.cmd('botright new')
        vim.fn.jobstart({ program, 'run', 'attach', run.id }, { term = true, cwd = vim.uri_to_fname(run.workspace) })
      end
    end)
  end)
end

return M
