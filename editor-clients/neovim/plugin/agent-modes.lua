if vim.g.loaded_agent_modes or vim.fn.has('nvim-0.11') == 0 then
  return
end
vim.g.loaded_agent_modes = true

local changes = require('agent-modes.changes')
local modes = require('agent-modes')
local requests = require('agent-modes.requests')
local runs = require('agent-modes.runs')
local server = require('agent-modes.server')

--- A modes file has one name for both of its syntaxes, so its text must tell.
local function by_content(_, buffer)
  local start = buffer and table.concat(vim.api.nvim_buf_get_lines(buffer, 0, 20, false)) or ''
  return start:match('^%s*{%s*["}]') and 'json.roomodes' or 'yaml.roomodes'
end

vim.filetype.add({
  filename = {
    ['.roomodes'] = by_content,
    ['.kilocodemodes'] = by_content,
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

local function switch_all(slug)
  modes.switch(slug, { all = true })
end

command('Mode', "Switch the agent's mode", modes.switch, slugs)
command('ModeAll', 'Bring every agent to one mode', switch_all, slugs)
command('ModeAgents', "List the agents, and change one's mode", require('agent-modes.agents').pick)
command('ModeRejoin', "End an agent's own mode", require('agent-modes.agents').rejoin)
command('ModeLog', 'List what agents did and were denied', require('agent-modes.activity').open)
command('ModeAllow', 'Let a denied call pass', require('agent-modes.activity').allow)
command('ModeRevoke', 'Take back what you have allowed', require('agent-modes.activity').revoke)

command('ModeChanges', 'Show what an agent has changed', changes.pick)
command('ModeUndo', "Take back an agent's changes", changes.undo)
command('ModeRedo', 'Reverse the latest undo', changes.redo)
command('ModeKeep', 'Keep the changes of the latest warning', changes.keep)

command('ModeNew', 'Create a mode', require('agent-modes.editing').new)
command('ModeDelete', 'Delete a mode', require('agent-modes.editing').delete, slugs)
command('ModeTrust', "Trust this project's modes", require('agent-modes.trust').give)
command('ModeRevokeTrust', "Stop trusting this project's modes", require('agent-modes.trust').revoke)
command('ModeAccept', 'Lift the limits that are retained', require('agent-modes.trust').accept)

command('ModeReview', "Show a request's whole diff or command", requests.review, ids)
command('ModeApprove', "Approve an agent's request", requests.approve, ids)
command('ModeApproveOnly', 'Approve a switch for only the agent that asked', requests.approve_only, ids)
command('ModeApproveAll', 'Approve a switch for every agent of its session', requests.approve_all, ids)
command('ModeApproveServer', 'Approve a call, and all tools of its MCP server', requests.approve_server, ids)
command('ModeApproveAlways', 'Approve a call, and remember it until the mode changes', requests.approve_always, ids)
command('ModeReject', "Reject an agent's request", requests.reject, ids)
command('ModeMissed', 'Grant or dismiss a request that has timed out', requests.missed)

vim.api.nvim_create_user_command('ModeRun', function(call)
  runs.start(vim.split(call.args, '%s+', { trimempty = true }))
end, { desc = 'Hand a task to an agent in the background', nargs = '+' })
command('ModeRuns', 'Follow a background run', runs.follow)
command('ModeRunDiff', "Show a run's changes", runs.diff)
command('ModeRunApply', "Bring a run's changes into your files", runs.apply)
command('ModeRunFollowUp', 'Give a run another prompt', runs.follow_up)
command('ModeRunPause', 'Stop a run, keeping its history', runs.pause)
command('ModeRunArchive', "Remove a run's worktree, keeping its branch", runs.archive)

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
  requests.close_ended_reviews()
  vim.cmd('redrawstatus!')
end)
on({ 'TabEnter', 'VimResized', 'CmdwinLeave' }, '*', vim.schedule_wrap(require('agent-modes.prompt').update))
on('BufEnter', '*', server.follow_file)
on('DirChanged', '*', server.follow_directory)
require('agent-modes.buffers').watch(group)

vim.lsp.enable(server.NAME)
vim.schedule(server.follow_file)
vim.schedule(server.start)
