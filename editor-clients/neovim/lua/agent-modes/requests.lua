--- Reading and answering an agent's request.
local server = require('agent-modes.server')
local ui = require('agent-modes.ui')

local M = {}

local REACTION_MS = 3000
local reviews = {} -- buffers, by their request's id

local function find(id)
  return vim.iter(server.approvals):find(function(approval)
    return approval.id == id
  end)
end

--- Calls back with the given id, or that of the only request, or that of one which the user picks.
local function with_id(id, prompt, use)
  if id or #server.approvals == 1 then
    return use(id or server.approvals[1].id)
  end
  local function describe(approval)
    return approval.prompt[1].text
  end
  local options = { prompt = prompt, describe = describe, if_empty = 'No request is waiting.' }
  ui.pick(vim.list_slice(server.approvals), options, function(approval)
    use(approval.id)
  end)
end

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
  with_id(id, approve and 'Approve which?' or 'Reject which?', function(picked)
    server.request('workspace/executeCommand', { command = name, arguments = { picked } })
  end)
end

function M.approve(id)
  answer(id, 'modes.approve')
end

function M.approve_only(id)
  answer(id, 'modes.approveOnly')
end

function M.approve_all(id)
  answer(id, 'modes.approveAll')
end

function M.approve_server(id)
  answer(id, 'modes.approveServer')
end

function M.approve_always(id)
  answer(id, 'modes.approveAlways')
end

function M.reject(id)
  answer(id, 'modes.reject')
end

--- Picks a request that has timed out, shows it, and grants or dismisses it.
function M.missed()
  server.request('modes/approvals', { document = vim.NIL }, function(result)
    local function describe(approval)
      return approval.prompt[1].text
    end
    local options = { prompt = 'Which missed request?', describe = describe, if_empty = 'No request was missed.' }
    ui.pick(result.missed, options, function(approval)
      local lines = vim.tbl_map(function(line)
        return line.text
      end, approval.prompt)
      table.insert(lines, approval.preview and approval.preview.text)
      local text = { text = table.concat(lines, '\n'), language = approval.preview and approval.preview.language }
      ui.choose_beside(text, describe(approval), approval.choices, function(choice)
        server.request('workspace/executeCommand', { command = choice.command, arguments = { approval.id } })
      end)
    end)
  end)
end

--- Opens the whole diff or command of a request.
function M.review(id)
  with_id(id, 'Review which?', function(picked)
    local preview = (find(picked) or {}).preview
    if not preview then
      return vim.notify('That request has no diff or command to show.')
    end
    if reviews[picked] then
      ui.close(reviews[picked])
    end
    reviews[picked] = ui.show(preview.text, ui.FILETYPES[preview.language])
  end)
end

function M.close_ended_reviews()
  for id, buffer in pairs(reviews) do
    if not find(id) then
      ui.close(buffer)
      reviews[id] = nil
    end
  end
end

return M
