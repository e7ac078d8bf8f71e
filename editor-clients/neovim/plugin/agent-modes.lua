if vim.g.loaded_agent_modes or vim.fn.has('nvim-0.11') == 0 then
  return
end
vim.g.loaded_agent_modes = true

local modes = require('agent-modes')
local server = require('agent-modes.server')

vim.filetype.add({
  filename = {
    ['.roomodes'] = 'yaml.roomodes',
    ['.kilocodemodes'] = 'yaml.roomodes',
    ['custom_modes.yaml'] = 'yaml.roomodes',
    ['custom_modes.json'] = 'json.roomodes',
  },
})

--- Defines a command that takes one optional word.
local function command(name, desc, run, candidates)
  vim.api.nvim_create_user_command(name, function(call)
    run(call.fargs[1])
  end, {
    desc = desc,
    nargs = candidates and '?' or 0,
    complete = candidates and function(typed)
      return vim.tbl_filter(function(word)
        return vim.startswith(word, typed)
      end, candidates())
    end,
  })
end

local function slugs()
  return vim.tbl_map(function(mode)
    return mode.slug
  end, server.modes)
end

local function ids()
  return vim.tbl_map(function(approval)
    return approval.id
  end, server.approvals)
end

command('Mode', "Switch the agent's mode", modes.switch, slugs)
command('ModeNew', 'Create a mode', require('agent-modes.editing').new)
command('ModeDelete', 'Delete a mode', require('agent-modes.editing').delete, slugs)
command('ModeApprove', "Approve an agent's request", modes.approve, ids)
command('ModeApproveOnly', 'Approve a switch for only the agent that asked', modes.approve_only, ids)
command('ModeApproveAlways', 'Approve a call, and remember it until the mode changes', modes.approve_always, ids)
command('ModeReject', "Reject an agent's request", modes.reject, ids)
command('ModeRuns', 'Follow a background run', require('agent-modes.runs').follow)
vim.api.nvim_create_user_command('ModeRun', function(call)
  require('agent-modes.runs').start(call.args)
end, { desc = 'Hand a task to an agent in the background', nargs = '+' })

local group = vim.api.nvim_create_augroup('agent-modes', {})
local function on(event, pattern, callback)
  vim.api.nvim_create_autocmd(event, {
    group = group,
    pattern = pattern,
    callback = function()
      callback()
    end,
  })
end

on('User', 'AgentModesChanged', function()
  require('agent-modes.keymaps').update()
  require('agent-modes.prompt').update()
  vim.cmd('redrawstatus!')
end)
on({ 'TabEnter', 'VimResized', 'CmdwinLeave' }, '*', vim.schedule_wrap(require('agent-modes.prompt').update))
on('BufEnter', '*', server.follow_file)
on('DirChanged', '*', server.follow_directory)

vim.lsp.enable(server.NAME)
vim.schedule(server.follow_file)
vim.schedule(server.start)
