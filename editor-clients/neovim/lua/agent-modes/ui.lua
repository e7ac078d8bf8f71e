--- Pickers, and windows for reading.
local words = require('agent-modes.words')

local M = { FILETYPES = { diff = 'diff', shellscript = 'sh', json = 'json' } }

--- As vim.ui.select(), but it says `options.if_empty` if there is nothing to pick, and ignores a cancel.
function M.pick(items, options, on_pick)
  if #items == 0 then
    return vim.notify(options.if_empty)
  end
  vim.ui.select(items, { prompt = options.prompt, format_item = options.describe }, function(item)
    if item then
      on_pick(item)
    end
  end)
end

--- `options.current` and `options.missed` are slugs. A missed mode is offered even if it is unlisted.
function M.pick_mode(modes, options, on_pick)
  local offered = vim.tbl_filter(function(mode)
    return not mode.unavailable and (mode.listed or mode.slug == options.missed)
  end, modes)
  local function describe(mode)
    local mark = mode.slug == options.current and '*' or ' '
    local line = ('%s %s (%s, %s)'):format(mark, words.plain(mode.name), mode.slug, mode.source)
    if mode.trustFlag then
      line = line .. ' [' .. mode.trustFlag .. ']'
    end
    if mode.slug == options.missed then
      line = line .. ' [an agent asked for this]'
    end
    return mode.description and line .. ': ' .. words.plain(mode.description) or line
  end
  M.pick(offered, { prompt = options.prompt, describe = describe, if_empty = 'The settings hide every mode.' }, on_pick)
end

--- An agent may have chosen the text, so modelines are off.
local function buffer_of(text, filetype)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split(text, '\n', { trimempty = true }))
  vim.bo[buffer].modeline = false
  vim.bo[buffer].modifiable = false
  vim.bo[buffer].bufhidden = 'wipe'
  vim.bo[buffer].filetype = filetype or ''
  return buffer
end

--- Opens two texts side by side in a new tab, and returns their buffers.
function M.compare(before, after, filetype)
  local buffers = { buffer_of(before, filetype), buffer_of(after, filetype) }
  vim.cmd('tab sbuffer ' .. buffers[1] .. ' | diffthis')
  vim.cmd('vertical rightbelow sbuffer ' .. buffers[2] .. ' | diffthis')
  return buffers
end

--- Opens a text in a split, and returns its buffer.
function M.show(text, filetype)
  local buffer = buffer_of(text, filetype)
  local window = vim.api.nvim_open_win(buffer, true, { split = 'below', win = -1 })
  vim.wo[window][0].wrap = true
  return buffer
end

function M.close(buffer)
  pcall(vim.api.nvim_buf_delete, buffer, { force = true }) -- the user may have closed it
end

--- Shows a preview, if there is one, and offers choices with a `title`. Cancel comes first: Enter may take that.
function M.choose_beside(preview, question, choices, on_choice)
  local buffer = preview and M.show(preview.text, M.FILETYPES[preview.language] or 'text')
  local cancel = { title = 'Cancel' }
  local function describe(choice)
    return choice.title
  end
  vim.cmd.redraw()
  vim.ui.select({ cancel, unpack(choices) }, { prompt = question, format_item = describe }, function(choice)
    if buffer then
      M.close(buffer)
    end
    if choice and choice ~= cancel then
      on_choice(choice)
    end
  end)
end

function M.confirm(text, question, action, on_yes)
  M.choose_beside({ text = text }, question, { { title = action } }, function()
    on_yes()
  end)
end

return M
