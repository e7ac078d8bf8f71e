--- Creating and deleting modes.
local server = require('agent-modes.server')
local ui = require('agent-modes.ui')
local words = require('agent-modes.words')

local M = {}

local function create(name, scope)
  server.request('modes/create', { name = name, scope = scope }, function(mode)
    vim.cmd.checktime()
    vim.cmd.drop(vim.fn.fnameescape(vim.uri_to_fname(mode.uri)))
    vim.cmd.normal({ 'G', bang = true })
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
    local if_empty = 'You have no modes of your own to delete.'
    ui.pick(own, { prompt = 'Delete which mode?', describe = describe, if_empty = if_empty }, delete)
  end)
end

return M
