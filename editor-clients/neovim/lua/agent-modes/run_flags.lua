--- The arguments of :ModeRun, which are those of `agent-modes run start`.
local M = {}

local USAGE = 'Use :ModeRun [--mode M] [--agent NAME] [--include-uncommitted] [--] TASK.'
local PARAMS = { ['--mode'] = 'mode', ['--agent'] = 'agent' }

--- Returns the request's params, or nil and what is wrong. A flag that went into the task would leave a run unlimited.
function M.parse(arguments)
  local params, task, rest = {}, {}, vim.iter(arguments)
  for word in rest do
    local flag, value = word:match('^([^=]*)=?(.*)$')
    if word == '--' then
      vim.list_extend(task, rest:totable())
      break
    elseif word == '--include-uncommitted' then
      params.includeUncommitted = true
    elseif PARAMS[flag] then
      params[PARAMS[flag]] = value ~= '' and value or rest:next()
      if not params[PARAMS[flag]] then
        return nil, ('%s needs a value. %s'):format(flag, USAGE)
      end
    elseif word:match('^%-%-?%a') then
      return nil, ('%s is not a flag. %s'):format(word, USAGE)
    else
      table.insert(task, word)
    end
  end
  if #task == 0 then
    return nil, 'The task is missing. ' .. USAGE
  end
  params.prompt = table.concat(task, ' ')
  return params
end

return M
