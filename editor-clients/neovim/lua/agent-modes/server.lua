--- The connection, and the latest that the server has said.
local M = {
  NAME = 'agent_modes',
  INSTALL = 'agent-modes is not on PATH. Install it with pipx, or see :help agent-modes-server.',
  session = nil,
  modes = {},
  approvals = {},
  withdrawn_at = -math.huge, -- when a request last ended unanswered
  messages = {}, -- in full, for :checkhealth
}

local client, folder
local document -- the URI of the file that was entered last
local waiting = {} -- requests made while the server was starting

local function changed()
  vim.api.nvim_exec_autocmds('User', { pattern = 'AgentModesChanged', modeline = false, data = M.session })
end

--- JSON null arrives as vim.NIL in some versions, and that counts as true.
local function without_nulls(value)
  return vim.json.decode(vim.json.encode(value), { luanil = { object = true } })
end

function M.is_installed()
  local command = vim.lsp.config[M.NAME].cmd
  return type(command) ~= 'table' or vim.fn.executable(command[1]) == 1
end

--- Starts the server for no buffer, so that modes work with no modes file open.
function M.start()
  if not client and M.is_installed() then
    local config = vim.tbl_extend('force', vim.lsp.config[M.NAME], { root_dir = vim.fn.getcwd() })
    vim.lsp.start(config, { attach = false, reuse_client = config.reuse_client })
  end
end

function M.request(method, params, on_result)
  if not client then
    if not M.is_installed() then
      return vim.notify(M.INSTALL, vim.log.levels.ERROR)
    end
    table.insert(waiting, { method, params, on_result })
    return M.start()
  end
  if vim.startswith(method, 'modes/') then
    params = vim.tbl_extend('keep', params or {}, { document = document })
  end
  client:request(method, params, function(failure, result)
    if failure then
      vim.notify(failure.message, vim.log.levels.ERROR)
    elseif on_result then
      on_result(without_nulls(result))
    end
  end)
end

--- Params that send a request to the workspace of something, whichever file is current.
function M.within(subject, params)
  return vim.tbl_extend('error', params or {}, { workspace = subject.workspace, document = vim.NIL })
end

local function refresh()
  M.request('modes/current', nil, function(session)
    M.session = session
    changed()
  end)
end

local function reload()
  M.request('modes/list', nil, function(result)
    M.modes = result.modes
  end)
  refresh()
end

--- The mode shown is that of the workspace which holds the current file.
function M.follow_file()
  local name = vim.api.nvim_buf_get_name(0)
  if vim.bo.buftype == '' and name ~= '' and vim.uri_from_fname(name) ~= document then
    document = vim.uri_from_fname(name)
    if client then
      reload()
    end
  end
end

function M.started(started)
  client, folder = started, started.root_dir
  reload()
  for _, request in ipairs(waiting) do
    M.request(unpack(request))
  end
  waiting = {}
  M.follow_directory()
end

function M.stopped(id)
  if client and client.id == id then
    client, M.session, M.modes, M.approvals = nil, nil, {}, {}
    changed()
  end
end

function M.follow_directory()
  local cwd = vim.fn.getcwd()
  if client and cwd ~= folder then
    local function folders(path)
      return { { uri = vim.uri_from_fname(path), name = path } }
    end
    local event = { added = folders(cwd), removed = folder and folders(folder) or {} }
    client:notify('workspace/didChangeWorkspaceFolders', { event = event })
    folder = cwd
    reload()
  end
end

--- For news that the user did not ask for. A longer line would stop them with "Press ENTER".
local function mention(text, level)
  local room = math.max(vim.v.echospace - 1, 10)
  local fits = vim.fn.strdisplaywidth(text) <= room
  vim.notify(fits and text or vim.fn.matchstr(text, '^.*\\%<' .. room .. 'v') .. '…', level)
end

local function is_shown(session)
  return M.session and session.session == M.session.session and session.workspace == M.session.workspace
end

M.handlers = {
  ['window/showMessage'] = function(_, params)
    table.insert(M.messages, params.message)
    mention(params.message, vim.log.levels.WARN)
  end,
  ['modes/didSwitch'] = function(_, params)
    local session = without_nulls(params)
    if session.cause ~= 'user' and is_shown(session) then
      mention('Mode: ' .. require('agent-modes.words').summary(session))
    end
    refresh()
  end,
  ['modes/runs/didUpdate'] = function(_, run)
    local notice = without_nulls(run).notice
    if notice then
      mention(notice .. ' See :ModeRuns and :ModeRunDiff')
    end
  end,
  ['modes/didSeeAgent'] = refresh,
  ['modes/didChangeAgents'] = refresh,
  ['modes/didChangeMissed'] = refresh,
  ['modes/didLog'] = function(_, event)
    if event.kind == 'denial' then
      mention('Denied, see :ModeLog: ' .. event.summary)
    elseif event.kind == 'breach' or event.kind == 'discard' then
      mention(':ModeUndo or :ModeKeep? ' .. event.text, vim.log.levels.WARN)
    end
    if vim.list_contains({ 'loosened', 'widened', 'breach', 'discard', 'undo' }, event.kind) then
      refresh() -- the session's notices tell of these
    end
  end,
  ['modes/didChangeList'] = reload,
  ['modes/didRequestApproval'] = function(_, params)
    local approval = without_nulls(params)
    approval.shown_at = vim.uv.now()
    table.insert(M.approvals, approval)
    changed()
  end,
  ['modes/didResolveApproval'] = function(_, ended)
    if ended.outcome ~= 'approved' and ended.outcome ~= 'rejected' then
      M.withdrawn_at = vim.uv.now()
    end
    M.approvals = vim.tbl_filter(function(approval)
      return approval.id ~= ended.id
    end, M.approvals)
    changed()
  end,
}

return M
