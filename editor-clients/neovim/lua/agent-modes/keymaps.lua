--- The keybindings that the user gave to modes, as Normal mode mappings.
local server = require('agent-modes.server')

local M = {}

local MODIFIERS = { mod = vim.fn.has('mac') == 1 and 'D' or 'C', ctrl = 'C', cmd = 'D', alt = 'M', shift = 'S' }
local installed = {} -- by left-hand side: the slug, and the mapping that it displaced

--- `alt+shift+p` as `<M-S-p>`.
local function notation(chord)
  local keys = chord:gsub('(%a+)%+', function(modifier)
    return MODIFIERS[modifier] .. '-'
  end)
  return #keys > 1 and '<' .. keys .. '>' or keys
end

function M.update()
  local wanted = {}
  for _, mode in ipairs(server.modes) do
    if mode.userKeybinding then
      wanted[notation(mode.userKeybinding)] = mode.slug
    end
  end
  for keys, mapping in pairs(installed) do
    if wanted[keys] ~= mapping.slug then
      pcall(vim.keymap.del, 'n', keys)
      if next(mapping.displaced) then
        vim.fn.mapset(mapping.displaced)
      end
      installed[keys] = nil
    end
  end
  for keys, slug in pairs(wanted) do
    if not installed[keys] then
      installed[keys] = { slug = slug, displaced = vim.fn.maparg(keys, 'n', false, true) }
      vim.keymap.set('n', keys, '<Cmd>Mode ' .. slug .. '<CR>', { desc = 'Switch to mode ' .. slug })
    end
  end
end

return M
