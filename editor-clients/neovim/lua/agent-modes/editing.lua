--- Creating and deleting modes.
local server = require('agent-modes.server')
local words = require('agent-modes.words')

local M = {}

local function create(name, scope)
  local slug = name:lower():gsub('[^%w]+', '-'):gsub('^-', ''):gsub('-$', '')
  server.request('modes/list', { all = true }, function(list)
    for _, mode in ipairs(list.modes) do
      if mode.slug == slug then
        return vim.notify(('There is already a mode "%s".'):format(slug), vim.log.levels.ERROR)
      end
    end
    local definition = { slug = slug, name = name, roleDefinition = 'You are ' .. name .. '.', groups = { 'read' } }
    server.request('modes/save', { definition = definition, scope = scope }, function(mode)
      vim.cmd.checktime()
      vim.cmd.drop(vim.fn.fnameescape(vim.uri_to_fname(mode.uri)))
      vim.cmd.normal({ 'G', bang = true })
    end)
  end)
end

function M.new()
  vim.ui.input({ prompt = 'Name of the new mode: ' }, function(name)
    if name and name ~= '' then
      vim.ui.select({ 'project', 'global' }, { prompt = 'Keep it in which file?' }, function(scope)
        return scope and create(name, scope)
      end)
    end
  end)
end

--- Only the definition in force goes, so one that it overrode comes back.
function M.delete(slug)
  local function delete(mode)
    local scope = mode.source ~= 'builtin' and mode.source or nil
    server.request('modes/delete', { mode = mode.slug, scope = scope }, function()
      vim.cmd.checktime()
      vim.notify('Deleted ' .. mode.slug)
    end)
  end
  server.request('modes/list', { all = true }, function(list)
    local own = vim.tbl_filter(function(mode)
      return mode.source ~= 'builtin' and (not slug or mode.slug == slug)
    end, list.modes)
    if slug then
      return delete(own[1] or { slug = slug })
    end
    local function describe(mode)
      return ('%s (%s, %s)'):format(words.plain(mode.name), mode.slug, mode.source)
    end
    vim.ui.select(own, { prompt = 'Delete which mode?', format_item = describe }, function(mode)
      return mode and delete(mode)
    end)
  end)
end

return M
