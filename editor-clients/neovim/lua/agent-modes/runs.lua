--- Background runs.
local run_flags = require('agent-modes.run_flags')
local server = require('agent-modes.server')
local ui = require('agent-modes.ui')

local M = {}

function M.start(arguments)
  local params, mistake = run_flags.parse(arguments)
  if not params then
    return vim.notify(mistake, vim.log.levels.ERROR)
  end
  server.request('modes/runs/start', params, function(result)
    vim.notify(('Started run %s in %s.'):format(result.runs[1].name, result.runs[1].mode))
  end)
end

local function pick(prompt, use)
  server.request('modes/runs/list', nil, function(result)
    local function describe(run)
      return ('%s (%s, %s, %s)'):format(run.name, run.id, run.mode, run.status)
    end
    local latest_first = vim.iter(result.runs):rev():totable()
    ui.pick(latest_first, { prompt = prompt, describe = describe, if_empty = 'There is no run. See :ModeRun.' }, use)
  end)
end

local function request(name, run, params, on_result)
  params = vim.tbl_extend('error', params, { id = run.id })
  server.request('modes/runs/' .. name, server.within(run, params), on_result)
end

local function report(run)
  vim.notify(('Run %s is %s.'):format(run.name, run.status))
end

function M.follow()
  pick('Follow which run?', function(run)
    local program = vim.lsp.config[server.NAME].cmd[1]
    vim.cmd('botright new')
    vim.fn.jobstart({ program, 'run', 'attach', run.id }, { term = true, cwd = vim.uri_to_fname(run.workspace) })
  end)
end

function M.diff()
  pick('Show the changes of which run?', function(run)
    request('diff', run, {}, function(result)
      if result.diff == '' then
        return vim.notify('No file has changed.')
      end
      ui.show(result.diff, 'diff')
    end)
  end)
end

local function apply(run, allow_protected)
  request('apply', run, { allowProtected = allow_protected }, function(result)
    vim.cmd.checktime()
    vim.notify(result.message)
  end)
end

function M.apply()
  pick('Apply which run?', function(run)
    request('files', run, {}, function(result)
      local protected = {}
      for _, file in ipairs(result.files) do
        if file.isProtected then
          table.insert(protected, file.path)
        end
      end
      if #protected == 0 then
        return apply(run, false)
      end
      ui.confirm(table.concat(protected, '\n'), 'Also change what agents may do?', 'Apply', function()
        apply(run, true)
      end)
    end)
  end)
end

function M.follow_up()
  pick('Follow up on which run?', function(run)
    vim.ui.input({ prompt = 'What next? ' }, function(prompt)
      if prompt and prompt ~= '' then
        request('followUp', run, { prompt = prompt }, report)
      end
    end)
  end)
end

function M.pause()
  pick('Pause which run?', function(run)
    request('pause', run, {}, report)
  end)
end

local function archive(run)
  request('archive', run, {}, function(result)
    vim.notify(result.message)
  end)
end

function M.archive()
  pick('Archive which run?', function(run)
    if run.wasApplied then
      return archive(run)
    end
    local question = ('Archive %s, which is not applied?'):format(run.name)
    ui.confirm(('Its work stays on the branch %s.'):format(run.branch), question, 'Archive', function()
      archive(run)
    end)
  end)
end

return M
