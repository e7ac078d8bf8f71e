local M = {}

--- A file chose this text, so it may hold line breaks and control characters.
function M.plain(text)
  return vim.fn.strcharpart((text:gsub('%c+', ' ')), 0, 80)
end

--- The mode's name, followed by whatever the user should know about it.
function M.summary(session)
  local parts = { M.plain(session.mode.name) }
  for _, notice in ipairs(session.notices) do
    if notice.flag then
      table.insert(parts, '[' .. notice.flag .. ']')
    end
  end
  return table.concat(parts, ' ')
end

return M
